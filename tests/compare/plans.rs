//! `plan`, held against plain runs of what it writes.

use motenet::{Catalogue, Outcome, Scenario};
use serde_json::Value;

use super::*;

const DAY: f64 = 86_400.0;
/// Six motes in two rooms, by their gains. Only 3 and 4 hear each other well through the wall.
const ROOMS: &str = "from,to,gain\n1,2,-62\n1,3,-70\n2,3,-66\n3,4,-76\n2,4,-84\n3,5,-85\n4,5,-64\n4,6,-71\n5,6,-60\n";
const ON_TELOSB: &str = "plan rooms.csv --undirected --radio cc2420";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("rooms.csv", ROOMS);
    desk
}

fn run(scenario: &Scenario, settings: &[(&str, String)]) -> Result<Outcome, motenet::Error> {
    let mut scenario = scenario.clone();
    settings.iter().try_for_each(|(key, value)| scenario.set(key, value))?;
    motenet::run(&Catalogue::builtin(), &scenario)
}

/// In seconds, over crashes at so many moments of a period, each of another leader.
fn worst_recovery(scenario: &Scenario, crashes: u64) -> f64 {
    let period = scenario.reelect.unwrap().0 / 1000;
    let recovery = |crash: u64| {
        // Under one seed the heartbeats keep their moments, so the crashes go evenly round a period.
        let at = format!("leader@{}ms", 8 * period + period * crash / crashes);
        let mut ids =
            Vec::from_iter((1..=scenario.load_topology().unwrap().len()).map(|id| id.to_string()));
        let turn = crash as usize % ids.len();
        ids.rotate_left(turn);
        let settings = [
            ("crash", at),
            ("ids", ids.join(",")),
            ("seed", "77".into()),
            ("battery", String::new()),
        ];
        let outcome = run(scenario, &settings).unwrap();
        assert_eq!(outcome.violation, None);
        outcome.healing.unwrap().recoveries[0].took as f64 / 1e6
    };
    (0..crashes).map(recovery).fold(0.0, f64::max)
}

/// The joules of the mote that uses most in half a day, after the first hour.
fn most_joules(scenario: &Scenario) -> f64 {
    let until = |time: &str| {
        run(scenario, &[("duration", time.into()), ("battery", String::new())])
            .unwrap()
            .joules_by_mote
    };
    until("13h").iter().zip(until("1h")).map(|(all, start)| all - start).fold(0.0, f64::max)
}

/// No point of a grid that recovers in time uses 10% less than the plan.
fn assert_near_the_best(plan: &Scenario, within: f64, grid: [&[&str]; 3]) {
    let [wakes, periods, powers] = grid;
    let mut least = f64::INFINITY;
    for (wake, power) in wakes.iter().flat_map(|wake| powers.iter().map(move |power| (wake, power)))
    {
        for period in periods {
            let settings = [("wake", wake), ("power", power), ("reelect", period)];
            let point =
                settings.iter().fold(plan.clone(), |it, (key, value)| it.with(key, value).unwrap());
            let is_whole =
                run(&point, &[("battery", String::new())]).is_ok_and(|it| it.components == 1);
            if is_whole && worst_recovery(&point, 12) <= within {
                least = least.min(most_joules(&point));
            }
        }
    }
    let own = most_joules(plan);
    println!("the plan uses {own:.2} J, and the best of the grid {least:.2} J");
    assert!(least.is_finite() && least >= 0.9 * own, "{own} J, and {least} J on the grid");
}

fn figure(json: &Value, key: &str) -> f64 {
    json[key].as_f64().unwrap_or_else(|| panic!("{key} of {json}"))
}

#[test]
fn a_plan_keeps_its_promises_and_other_commands_take_it() {
    let desk = desk();
    let plan = desk.json(&format!("{ON_TELOSB} --recover-within 2min --last 2y --threads 1"));
    assert_eq!((&plan["meets"], &plan["app"]), (&true.into(), &"lease".into()), "{plan}");
    let scenario = Scenario::load(&desk.path("plan/plan.toml")).unwrap();
    assert!(
        scenario.medium.is_secured() && scenario.crash.is_empty() && scenario.neighbours == Some(8)
    );
    assert_eq!(plan["settings"]["wake"], scenario.medium.wake.unwrap().to_string());

    let (promised, worst) = (figure(&plan, "worst_recovery_s"), worst_recovery(&scenario, 60));
    assert!(
        promised <= 114.0 && worst <= 120.0 && promised >= 0.95 * worst,
        "{promised} s and {worst} s"
    );
    let repeated = &desk.json("run plan/slowest.toml")["healing"]["recoveries"][0];
    assert_eq!(figure(repeated, "took_us") / 1e6, promised);
    let (promised, life) =
        (figure(&plan, "lifetime_s"), figure(&desk.json("run plan/plan.toml"), "lifetime_s"));
    assert!(
        promised >= 730.0 * DAY && (0.9 * life..1.03 * life).contains(&promised),
        "{promised} s and {life} s"
    );

    let grid: [&[&str]; 3] =
        [&["500ms", "1s", "2s", "2500ms"], &["40s", "50s", "55s", "65s"], &["-12", "-8", "0"]];
    assert_near_the_best(&scenario, 120.0, grid);

    // Each election has settings of its own, and those without heartbeats elect only after a fault.
    let best = plan["best_of_each"].as_array().unwrap();
    let lcr = best.iter().find(|it| it["app"] == "lcr").unwrap();
    assert_eq!(lcr["settings"]["param"], "periodic=false");
    assert!(
        lcr["settings"]["wake"] != plan["settings"]["wake"]
            && figure(lcr, "worst_recovery_s") <= 120.0
    );

    assert_says(&desk.run("provision plan/plan.toml --out plan/boards"), "Secured");
    assert!(desk.path("plan/boards/6.bin").exists());
    desk.run("hunt plan/plan.toml --runs 5");
}

#[test]
fn the_answer_is_the_same_on_any_number_of_threads() {
    let desk = desk();
    let [one, several] = [1, 5].map(|threads| {
        let flags = format!("--exclusive --recover-within 1min --last 100d --threads {threads}");
        (desk.run(&format!("{ON_TELOSB} {flags}")), desk.files("plan"))
    });
    assert_eq!(one, several);
    assert_says(
        &one.0,
        "quorum replaces a leader within 60 s, never has two leaders and lasts 100 days",
    );
    assert_says(&one.0, "motenet provision plan/plan.toml --out plan/boards");
    assert_eq!(Scenario::load(&desk.path("plan/plan.toml")).unwrap().voters.unwrap().0.len(), 5);
}

#[test]
fn what_is_given_stays() {
    let desk = desk();
    let given = "--wake 250ms --power -4 --candidates 2,5 --secure=false --battery 2xAA-lithium";
    let plan = desk.json(&format!("{ON_TELOSB} --recover-within 1min --last 100d {given}"));
    assert_eq!(plan["meets"], true, "{plan}");
    let saved = desk.read("plan/plan.toml");
    for line in
        ["wake = \"250ms\"", "power = -4", "candidates = \"2,5\"", "secure = false", "2xAA-lithium"]
    {
        assert_says(&saved, line);
    }
    assert_says(&desk.read("plan/plan.html"), "lcr was left out");
}

#[test]
fn without_a_plan_it_gives_the_nearest_on_each_side() {
    let desk = desk();
    let line = format!("{ON_TELOSB} --app lease --power 0 --recover-within 15s --last 2y");
    let plan = desk.json(&line);
    assert_eq!(plan["meets"], false);
    assert!(
        figure(&plan, "worst_recovery_s") <= 15.0 && figure(&plan, "lifetime_s") < 730.0 * DAY,
        "{plan}"
    );
    let slower = &plan["slower"];
    assert!(
        figure(slower, "worst_recovery_s") > 15.0 && figure(slower, "lifetime_s") >= 730.0 * DAY,
        "{plan}"
    );
    assert_says(plan["obstacle"].as_str().unwrap(), "dies first");
    assert!(!desk.path("plan/plan.toml").exists() && desk.path("plan/nearest.toml").exists());

    desk.write("apart.csv", "id,x,y\n1,0,0\n2,5,0\n3,900,0\n4,905,0\n");
    let text = desk.expect(1, "plan apart.csv --app lease --recover-within 2min --last 1y");
    assert_says(line_of(&text, "obstacle"), "2 pieces");
}

#[test]
fn an_app_is_planned_with_its_traffic() {
    let desk = desk();
    let lifetime = |period: &str| {
        let plan = desk.json(&format!(
            "{ON_TELOSB} --power 0 --app collect --param period={period} --recover-within 2min --last 30d"
        ));
        assert_eq!(plan["meets"], true, "{plan}");
        let outcome = desk.json("run plan/plan.toml --duration 2h");
        assert!(figure(&outcome, "delivery_ratio") >= 0.93, "{outcome}");
        figure(&plan, "lifetime_s")
    };
    assert!(lifetime("5min") > 1.5 * lifetime("5s"));
    let plan = desk.json(&format!("{ON_TELOSB} --app beacon --last 10d"));
    assert!(plan["meets"] == true && plan["worst_recovery_s"].is_null(), "{plan}");
}

#[test]
fn a_trace_gets_its_best_channel_and_a_file_without_strengths_keeps_its_power() {
    let desk = Desk::new();
    let mut trace = "{\"location\": \"hall\", \"channels\": [15, 26]}\ndatetime,src,dst,channel,mean_rssi,pdr,tx_count\n".to_owned();
    for (from, to) in [(1, 2), (2, 1), (2, 3), (3, 2)] {
        let on_26 = if from + to == 5 { 0.1 } else { 1.0 };
        for (channel, share) in [(15, 1.0), (26, on_26)] {
            trace += &format!("2020-01-01 00:00:00,{from},{to},{channel},-80,{share},100\n");
        }
    }
    desk.write("hall.k7", trace);
    let wishes = "--app lease --recover-within 2min --last 1y";
    assert_eq!(desk.json(&format!("plan hall.k7 {wishes}"))["settings"]["channel"], "15");

    desk.write("shares.csv", "from,to,prr\n1,2,0.95\n2,3,0.95\n");
    let text = desk.run(&format!("plan shares.csv --undirected {wishes}"));
    assert!(!text.contains("--power"), "{text}");
    assert_says(&text, "the loss of mote 2 splits the site");
}

#[test]
fn a_survey_goes_from_the_motes_to_a_plan() {
    let desk = Desk::new();
    let row = |id: u32| format!("{id},{},{}\n", 4 * (id % 6), 7 * (id / 6));
    desk.write("all.csv", format!("id,x,y\n{}", String::from_iter((1..=30).map(row))));
    desk.write(
        "some.csv",
        format!("id,x,y\n{}", String::from_iter((1..=30).filter(|id| id % 5 != 0).map(row))),
    );
    let site = "--medium sinr --radio nrf52840 --path-loss 48 --path-exponent 4 --shadowing 2 --variation 0";
    desk.run(&format!("run survey some.csv {site} --duration 10min --serial-out links.csv"));
    let fit = &desk.json("run lease all.csv --survey links.csv --radio nrf52840")["survey"];
    assert!(
        (figure(fit, "path_exponent") - 4.0).abs() < 0.3
            && (figure(fit, "path_loss") - 48.0).abs() < 3.0,
        "{fit}"
    );
    let text = desk.run("plan all.csv --survey links.csv --app lease --power 0 --wake 1s --recover-within 3min --last 1y");
    assert_says(&text, "links follow a survey of 24 motes");
    desk.run("provision plan/plan.toml");
}

#[test]
fn bad_requests_are_refused_and_nothing_is_lost() {
    let desk = desk();
    for (flags, message) in [
        ("--crash leader@1min", "a plan has no --crash"),
        ("--medium links", "a plan is for radios"),
        ("--exclusive --app lease", "does not promise"),
        ("--app lees", "lease"),
        ("--power -7", "a board would send at -8 dBm"),
        ("--app lease --wake 5s --reelect 20s", "so short a period"),
    ] {
        assert_says(
            &desk.expect(2, &format!("{ON_TELOSB} --recover-within 2min --last 1y {flags}")),
            message,
        );
    }
    assert_says(&desk.expect(2, &format!("{ON_TELOSB} --app lease --last 1y")), "--recover-within");
    desk.write("plan/plan.toml", "app = \"mine\"\n");
    assert_says(
        &desk.expect(2, &format!("{ON_TELOSB} --recover-within 2min --last 1y")),
        "was not written by a plan",
    );
    assert_eq!(desk.read("plan/plan.toml"), "app = \"mine\"\n");
}

#[test]
#[ignore = "needs ../shared"]
fn the_office_lasts_two_years_on_a_telosb() {
    let (desk, site) = (Desk::new(), in_checkout("../shared/sites/office.csv"));
    let flags = "--app lease --radio cc2420 --recover-within 2min --last 2y";
    assert_eq!(desk.json(&format!("plan {} {flags}", site.display()))["meets"], true);
    let scenario = Scenario::load(&desk.path("plan/plan.toml")).unwrap();
    assert!(worst_recovery(&scenario, 48) <= 120.0);
    assert!(figure(&desk.json("run plan/plan.toml"), "lifetime_s") >= 730.0 * DAY);
}
