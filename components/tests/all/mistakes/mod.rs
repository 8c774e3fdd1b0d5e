//! One mistake gives one short error, on the right line and in the user's words.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fs};

const APP: &str = include_str!("app.rs");
const MOST_LINES: usize = 25;

/// This library as it was last built, so that each case compiles nothing but itself.
fn library() -> PathBuf {
    let files = fs::read_dir(env::current_exe().unwrap().parent().unwrap()).unwrap();
    let builds = files.map(Result::unwrap).filter(|file| {
        let name = file.file_name().into_string().unwrap();
        name.starts_with("libmotenet_components-") && name.ends_with(".rlib")
    });
    builds.max_by_key(|file| file.metadata().unwrap().modified().unwrap()).unwrap().path()
}

/// What the compiler says of a crate.
fn compile(name: &str, source: &str) -> String {
    let library = library();
    let mut compiler = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
        .args(["-", "--edition=2024", "--crate-type=lib", "--emit=metadata", "--color=never"])
        .args(["--crate-name", name, "--out-dir", env!("CARGO_TARGET_TMPDIR")])
        .arg(format!("--extern=motenet_components={}", library.display()))
        .arg(format!("-Ldependency={}", library.parent().unwrap().display()))
        .env("CARGO_PKG_NAME", name)
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    compiler.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    String::from_utf8(compiler.wait_with_output().unwrap().stderr).unwrap()
}

/// `place` is the text at which the error must point.
fn refuses(name: &str, [right, wrong]: [&str; 2], place: &str, words: &str) {
    assert!(APP.contains(right) && right != wrong);
    let source = APP.replacen(right, wrong, 1);
    let said = compile(name, &source);
    let is_error = |line: &&str| line.starts_with("error") && !line.contains("aborting due to");
    let before = &source[..source.find(place).expect(place)];
    let (line, column) =
        (before.matches('\n').count() + 1, before.rsplit('\n').next().unwrap().len() + 1);
    let mut places = said.lines().filter(|line| line.trim_start().starts_with("-->"));
    assert_eq!(said.lines().filter(is_error).count(), 1, "{said}");
    assert!(
        places.next().unwrap().ends_with(&format!("<anon>:{line}:{column}")),
        "{line}:{column}\n{said}"
    );
    assert!(said.contains(words) && said.lines().count() <= MOST_LINES, "{said}");
}

#[test]
fn the_app_is_correct() {
    assert_eq!(compile("correct", APP), "");
}

#[test]
fn a_handler_may_be_left_open_on_purpose() {
    assert_eq!(compile("open", &APP.replace("inner.boot -> self.boot", "inner.boot -> _")), "");
}

#[test]
fn a_task_that_is_never_posted_gets_a_warning() {
    let said = compile("idle", &APP.replace("#[task]", "#[task] fn idle(&mut self) {} #[task]"));
    assert!(said.contains("`Idle` is never constructed"), "{said}");
}

#[test]
fn a_stored_value_stays_in_the_store_and_out_of_the_elections_slots() {
    let quorum = "rules: motenet_components::elections::QuorumC, diary: Diary,";
    let wires = "_ -> rules.election; rules.store -> self.store; rules.alarm -> self.alarm;
        rules.packets -> self.packets; rules.random -> self.random; rules.provision -> self.provision;";
    let app = APP.replace("diary: Diary,", quorum);
    let said =
        compile("beside_quorum", &app.replace("_ -> limit.", &format!("{wires} _ -> limit.")));
    assert!(said.contains("slot 13 of the store belongs to both"), "{said}");
    let said = compile("last_slots", &APP.replace("<Mode, 9>", "<Mode, 12>"));
    assert!(said.contains("must end by slot 15"), "{said}");
}

/// The app without the wires of `InnerC`, and with `wires` in their place.
fn rewired(wires: &str) -> String {
    let (before, rest) = APP.split_once("self.control -> app.control;").unwrap();
    format!("{before}{wires}{}", rest.split_once("timer.alarm -> self.alarm;").unwrap().1)
}

/// The wires that the compiler's one error proposes.
fn proposed(said: &str) -> Vec<&str> {
    assert_eq!(said.matches("error[").count(), 1, "{said}");
    said.lines().filter_map(|line| Some(line.trim().split_once(" // ")?.0)).collect()
}

#[test]
fn all_missing_wires_come_at_once_and_mend_the_app() {
    let said = compile("no_wires", &rewired(""));
    let wires = proposed(&said);
    let expected = [
        "app.boot -> self.boot;",
        "app.timer -> timer.timer;",
        "app.random -> self.random;",
        "app.readings -> self.packets as Reading;",
        "app.queries -> queries.receive;",
        "timer.alarm -> self.alarm;",
        "queries.packets -> self.packets;",
        "self.control -> app.control;",
    ];
    assert_eq!(wires, expected, "{said}");
    assert_eq!(compile("mended", &rewired(&wires.join("\n"))), "");
}

#[test]
fn the_short_form_leaves_only_the_wires_that_it_cannot_know() {
    let said = compile("only_rest", &rewired(".. -> self;"));
    let wires = proposed(&said);
    assert_eq!(wires.len(), 4, "{said}");
    let mended = rewired(&format!("{} .. -> self;", wires.join("\n")));
    assert_eq!(compile("mended_rest", &mended), "");
    // What the parts need is asked of whoever holds the configuration.
    let said = compile("outer", &mended.replace("inner.alarm -> self.alarm;", ""));
    assert_eq!(proposed(&said), ["inner.alarm -> self.alarm;"]);
}

#[test]
fn a_generic_configuration_reports_all_its_wires_too() {
    let holder = "configuration! {
        struct HolderC<E: Is<motenet_components::elections::Election>> is Board { e: E, timer: MilliTimer }
    }
    configuration! { struct TopC is Board { holder: HolderC<motenet_components::elections::LeaseC> } }";
    let said = compile("generic", &format!("{APP}{holder}"));
    let wires = proposed(&said);
    for wire in ["e.packets -> self.packets;", "timer.alarm -> self.alarm;", "_ -> timer.timer;"] {
        assert!(wires.contains(&wire), "{said}");
    }
}

#[test]
fn the_short_form_does_not_guess() {
    let reader = |ports| {
        format!(
            "#[state] struct Reader;
            #[component(uses({ports}))]
            impl Reader {{}}"
        )
    };
    for (ports, configuration, words) in [
        ("a: Log", "uses(one: Log, two: Log) { r: Reader }", "mean `self.one` or `self.two`"),
        ("a: Log, b: Log", "is Board { r: Reader }", "cannot tell it from `r.b`"),
        (
            "",
            "is Board { s: Sender<Ping>, g: TinyOsSerial } _ -> s.send;",
            "`self.packets` or `g.packets`",
        ),
        ("", "is Board uses(soil: Read) { s: SoilC }", "`self.sensor` or `self.soil`"),
    ] {
        let soil = "configuration! { struct SoilC provides(inner: Read) uses(outer: Read) {} self.inner -> self.outer; }";
        let source = format!(
            "{APP}{}{soil} configuration! {{ struct TopC {configuration} .. -> self; }}",
            reader(ports)
        );
        let said = compile("ambiguous", &source);
        assert!(
            !proposed(&said).is_empty() && said.contains("is ambiguous") && said.contains(words),
            "{said}"
        );
    }
}

#[test]
fn the_short_form_serves_many_parts() {
    let each = |text: &str| (0..64).map(|n| text.replace('N', &n.to_string())).collect::<String>();
    let (parts, wires) = (each("tN: MilliTimer,"), each("_ -> tN.timer;"));
    let many = format!(
        "configuration! {{ #[doc = \"Many.\"] pub struct ManyC is Board {{ {parts} }} {wires} .. -> self; }}"
    );
    let check = "const _: () = assert!(ManyC::DESCRIPTION.wires.len() == 64);";
    assert_eq!(compile("many", &format!("{APP}{many}{check}")), "");
}

macro_rules! mistakes {
    ($($name:ident: $right:literal => $wrong:literal, at $place:literal, $words:literal;)*) => {$(
        #[test]
        fn $name() {
            refuses(stringify!($name), [$right, $wrong], $place, $words);
        }
    )*};
}

mistakes! {
    event_never_fires: "app.boot -> self.boot;" => "", at "app: App", "`boot` of `App` is not wired, so its handlers can never fire";
    event_never_fires_further_in: "inner.boot -> self.boot;" => "", at "inner: InnerC", "inner.boot -> self.boot; //";
    command_never_fires: "_ -> inner.control;" => "", at "inner: InnerC", "handlers can never fire";
    unwired_port: "app.timer -> timer.timer;" => "", at "app: App", "the port `timer` of `App` is not wired";
    store_unwired: "saving.store -> self.store;" => "", at "saving: SaverC", "the port `store` of `SaverC` is not wired";
    store_left_open: "saving.store -> self.store" => "saving.store -> _", at "store -> _", "its calls need a result";
    unserved_port: "self.control -> app.control;" => "_ -> app.control;", at "InnerC", "nothing in `InnerC` serves its port `control`";
    result_left_open: "app.random -> self.random" => "app.random -> _", at "random -> _", "its calls need a result";
    user_misspelt: "app.random ->" => "app.randum ->", at "randum", "`App` has no port `randum`; it has `control`, `boot`, `timer`";
    provider_misspelt: "inner.alarm -> self.alarm" => "inner.alarm -> self.alrm", at "alrm", "`Board` has no port `alrm`; it has `boot`";
    part_misspelt: "app.boot" => "ap.boot", at "ap.boot", "no component `ap`; it has `app`, `timer`";
    wrong_interface: "inner.alarm -> self.alarm" => "inner.alarm -> self.leds", at "alarm -> self.leds", "cannot wire";
    wire_without_semicolon: "app.boot -> self.boot;" => "app.boot -> self.boot", at "-> self.boot", "expected `;`";
    rest_before_a_wire: "app.boot -> self.boot;" => ".. -> self;", at ".. -> self", "after all other wires";
    rest_to_a_part: "timer.alarm -> self.alarm;" => ".. -> app;", at ".. -> app", "is written `.. -> self;`";
    rest_without_an_own_port: "/// Uses the app" => "configuration! { struct BareC { bare: Saver } .. -> self; } /// Uses the app", at "bare: Saver", "add `uses(store: Store)`";
    part_without_comma: "app: App," => "app: App", at "App\n        timer", "expected `,`";
    port_without_comma: "boot: Boot," => "boot: Boot", at "Boot\n", "expected `,`";
    slip_in_a_handler: "below(9) as i32;" => "below(9) as i32", at "\n        self.readings", "expected `;`";
    missing_handler: "#[event(timer)]" => "#[allow(dead_code)]", at "timer: Timer", "no handler for the event `fired` of `Timer`";
    handler_misspelt: "fn booted" => "fn bootd", at "bootd", "`Boot` has no event `bootd`; it has `booted`";
    handlers_port_misspelt: "#[event(boot)]" => "#[event(bot)]", at "bot)", "its ports are `control`, `boot`";
    command_for_event: "#[event(boot)]" => "#[command(boot)]", at "boot)]", "whose handlers are `#[event]`s";
    handler_without_self: "booted(&mut self)" => "booted()", at "booted", "takes `&mut self`";
    missing_argument: "_from: Origin," => "", at "receive(", "has 2 arguments after `self`, but this has 1";
    wrong_argument_of_handler: "_from: Origin" => "_from: u16", at "u16", "expected `Origin`, found `u16`";
    wrong_argument_of_call: "self.heard + 1," => "self.heard > 1,", at "self.heard > 1", "expected `u32`, found `bool`";
    kind_forgotten: "#[message(kind = 1)]" => "#[message]", at "#[message]", "`Reading` is sent as a message, so it needs a kind";
    kind_of_the_library: "kind = 1" => "kind = 200", at "200", "must be below 128";
    kind_twice: "(kind = 3)" => "(kind = 4)", at "PublicC", "Pong` have the same kind number";
    one_type_disseminated_twice: "StoredDisseminationC<Mode, 9>" => "StoredDisseminationC<Notice, 9>", at "SettingsC", "Notice`, and so its value; give each `DisseminationC` a message type of its own";
    stored_values_overlap: "<Mode, 9>" => "<Mode, 6>", at "SettingsC", "slot 6 of the store belongs to both";
    stored_value_in_an_apps_slot: "<Limit, 2>" => "<Limit, 1>", at "SettingsC", "slot 1 of the store belongs to both `SettingsC.diary` and";
    wrong_message: "as Reading" => "as Query", at "readings -> self", "cannot wire";
    unsendable_field: "struct Query;" => "struct Query(usize);", at "usize);", "a message cannot hold a `usize`";
    message_too_long: "struct Query;" => "struct Query(i32, [u8; 40]);", at "Query", "takes 44 bytes, but at most 28 fit";
    float_in_a_message: "value: i32" => "value: f32", at "f32", "a message cannot hold an `f32`";
    float_in_a_state: "heard: u32" => "heard: f32", at "f32", "a state cannot hold an `f32`";
    long_array_in_a_state: "[u8; HISTORY]" => "[u8; HISTORY], more: [u8; 64]", at "64", "use `Bounded<T, 64>`";
    long_array_by_a_constant: "usize = 8" => "usize = 40", at "HISTORY]", "at most 32 items";
    unmarked_function: "#[command]" => "", at "reset()", "mark this `#[command]` or `#[event]`";
}
