//! Where links come from when their topology has only positions: a guess, or a survey.

use std::fmt;

use motenet_radio_models::PathLoss;
use serde::{Serialize, Serializer};

/// What made links of positions. It displays as one sentence, with no capital and no full stop.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum LinkSource {
    /// A model that nothing was measured for. It serializes as its sentence.
    #[serde(rename = "links_guessed", serialize_with = "as_sentence")]
    Guess,
    /// Measurements, and the model that fits them.
    #[serde(rename = "survey")]
    Survey(Box<SurveyFit>),
}

/// The model that `--survey` gave. Levels and errors are in dB.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SurveyFit {
    /// As `--path-loss` takes it.
    pub path_loss: f64,
    /// As `--path-exponent` takes it.
    pub path_exponent: f64,
    /// As `--shadowing` takes it.
    pub shadowing: f64,
    /// As `--variation` takes it.
    pub variation: f64,
    /// Those of these settings that were given or assumed, and not fitted.
    pub not_fitted: Vec<&'static str>,
    /// How many motes were surveyed.
    pub motes: usize,
    /// How many of their pairs heard each other, if only one way.
    pub heard_pairs: usize,
    /// How many did not.
    pub unheard_pairs: usize,
    /// The gain that those were taken to be below.
    pub unheard_below: f64,
    /// The longest distance between surveyed motes. Beyond it the model is untested.
    pub farthest_metres: f64,
    /// The root mean square error of held-out gains, if the survey has gains.
    pub held_out_error: Option<f64>,
    /// The share of held-out pairs for which the model is wrong about whether they hear each other.
    pub held_out_misjudged: f64,
    /// What a user should know about how the file was read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

impl SurveyFit {
    pub(crate) fn model(&self) -> PathLoss {
        let Self { path_loss, path_exponent, shadowing, variation, .. } = *self;
        PathLoss { at_one_metre: path_loss, exponent: path_exponent, shadowing, variation }
    }
}

fn as_sentence<S: Serializer>(serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&LinkSource::Guess)
}

impl fmt::Display for LinkSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::Survey(fit) = self else {
            // The figures are those of docs/fidelity.
            return f.write_str(
                "links are guessed from positions, which gave twice the real links at one measured \
                 site and signals 19 dB too weak at another; --survey fits them to yours",
            );
        };
        let mark = |key| if fit.not_fitted.contains(&key) { " (not fitted)" } else { "" };
        write!(
            f,
            "links follow a survey of {} motes up to {:.0} m apart: path loss {:.1} dB{}, \
             exponent {:.2}{}, shadowing {:.1} dB{}, variation {:.1} dB{}; on held-out pairs it ",
            fit.motes,
            fit.farthest_metres,
            fit.path_loss,
            mark("path-loss"),
            fit.path_exponent,
            mark("path-exponent"),
            fit.shadowing,
            mark("shadowing"),
            fit.variation,
            mark("variation"),
        )?;
        if let Some(error) = fit.held_out_error {
            write!(f, "is off by {error:.1} dB and ")?;
        }
        write!(f, "is wrong for {:.1}% about who hears whom", 100.0 * fit.held_out_misjudged)
    }
}
