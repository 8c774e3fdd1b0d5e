//! Follows a script of moves.

use super::execution::{Execution, Pick};
use crate::scenario::{Daemon, ScriptedMove};

/// Finds the moves of one step among those enabled, if `daemon` may make them.
pub(super) fn resolve(
    step: &[ScriptedMove],
    daemon: Daemon,
    execution: &Execution,
) -> Result<Vec<Pick>, String> {
    let picks = step.iter().map(|scripted| find(scripted, execution));
    let mut picks = picks.collect::<Result<Vec<_>, _>>()?;
    picks.sort_unstable_by_key(|pick| pick.mote);
    let enabled = execution.enabled().len();
    if picks.windows(2).any(|pair| pair[0].mote == pair[1].mote) {
        Err("a mote fires one rule in a step".into())
    } else if daemon == Daemon::Central && picks.len() != 1 {
        Err("the central daemon moves one mote in a step; choose the distributed one".into())
    } else if daemon == Daemon::Synchronous && picks.len() != enabled {
        Err(format!("the synchronous daemon moves all {enabled} enabled motes"))
    } else {
        Ok(picks)
    }
}

fn find(ScriptedMove { mote, rule }: &ScriptedMove, execution: &Execution) -> Result<Pick, String> {
    if *mote as usize >= execution.network.len() {
        return Err(format!("there is no mote {mote}"));
    }
    let names = execution.rule_names(*mote);
    let index = match (rule, &names[..]) {
        (_, []) => return Err(format!("no rule is enabled at mote {mote}")),
        (None, [_]) => Some(0),
        (None, _) => None,
        (Some(rule), _) => (names.iter().position(|name| name == rule))
            .or_else(|| names.iter().position(|name| name.eq_ignore_ascii_case(rule))),
    };
    let index = index.ok_or_else(|| {
        format!("name one of the rules enabled at mote {mote}: {}", names.join(", "))
    })?;
    Ok(Pick { mote: *mote, index })
}
