//! Opens a page in headless Chromium, and runs a script in it.

use std::fs;
use std::path::Path;
use std::process::Command;

/// The window that a page opens in.
#[derive(Clone, Copy)]
pub struct Screen {
    pub width: u32,
    pub height: u32,
    pub is_dark: bool,
}

pub const DESKTOP: Screen = Screen { width: 1280, height: 800, is_dark: false };
pub const PHONE: Screen = Screen { width: 360, height: 740, is_dark: false };

/// Runs the body of an async function after the page's own script, and returns its result. The body can use
/// `$(query)` and `all(query)`. Anything else on the console, such as an error or a blocked request, fails the test.
///
/// `page` is a file in `folder`, and may end in a `#fragment`.
pub fn browse(folder: &Path, page: &str, screen: Screen, body: &str) -> serde_json::Value {
    let (file, fragment) = page.split_once('#').unwrap_or((page, ""));
    let script = format!(
        "<script type=\"module\">const $ = (query) => document.querySelector(query);\
         const all = (query) => [...document.querySelectorAll(query)];\
         console.log(`RESULT${{JSON.stringify(await (async () => {{ {body} }})())}}RESULT`)</script></body>"
    );
    let opened = fs::read_to_string(folder.join(file)).unwrap().replace("</body>", &script);
    fs::write(folder.join("opened.html"), opened).unwrap();
    // Chromium has no window as narrow as a phone, but a frame can be.
    let Screen { width, height, is_dark } = screen;
    let frame =
        format!("<iframe src=\"opened.html#{fragment}\" width={width} height={height}></iframe>");
    fs::write(folder.join("frame.html"), frame).unwrap();

    let flags = "--headless --no-sandbox --disable-gpu --disable-background-networking --user-data-dir=profile \
                 --enable-logging=stderr --virtual-time-budget=5000 --window-size=1400,1000 --dump-dom";
    let output = Command::new("chromium")
        .current_dir(folder)
        .args(flags.split(' '))
        .arg("--host-resolver-rules=MAP * ~NOTFOUND")
        .arg(format!("--blink-settings=preferredColorScheme={}", u8::from(!is_dark)))
        .arg("frame.html")
        .output()
        .unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    let console: Vec<_> = log.lines().filter(|line| line.contains(":CONSOLE")).collect();
    let [line] = console[..] else { panic!("{console:#?}") };
    serde_json::from_str(line.split("RESULT").nth(1).expect(line)).unwrap()
}
