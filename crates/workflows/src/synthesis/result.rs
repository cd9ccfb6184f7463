//! What `synthesize` takes, tells and answers.

use crate::verify::{VerifyResult, VerifyStatus};
use llm::{LlmError, Message, Usage};
use serde::{Deserialize, Serialize};
use tsify::Tsify;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, Tsify)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct SynthesisSettings {
    /// The most calls to the model. The default is 10.
    #[tsify(type = "number")]
    pub max_iterations: Option<std::num::NonZeroU32>,
    /// Whether feedback explains a counterexample, or only shows it. The default is to explain.
    #[tsify(type = "boolean")]
    pub use_ce2p: Option<bool>,
    /// Whether small edits of a wrong candidate are tried before the model is asked again. The default is to try.
    #[tsify(type = "boolean")]
    pub use_repair: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Debug, Default, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum SynthesisStatus {
    Success,
    #[default]
    Failed,
    Timeout,
    Error,
}

#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum SolvedBy {
    Llm,
    Repair,
}

/// One call to the model, and what came of it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, Tsify)]
pub struct SynthesisAttempt {
    /// From 1.
    pub iteration: u32,
    /// As much of it as came.
    pub reply: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    /// The loop invariants that the reply suggested.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hints: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verification: Option<VerifyResult>,
    /// `code` after the edits that made it verify.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repaired: Option<String>,
    /// What the model is told about this attempt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub feedback: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[tsify(type = "{ code: string; message: string }")]
    pub error: Option<LlmError>,
    pub usage: Usage,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct SynthesisResult {
    pub status: SynthesisStatus,
    /// Verified code, or null: what did not verify is only in `history`.
    #[tsify(type = "string | null")]
    pub code: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub solved_by: Option<SolvedBy>,
    /// The proof of `code`, with its assumptions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verification: Option<VerifyResult>,
    pub iterations: u32,
    pub history: Vec<SynthesisAttempt>,
    pub usage: Usage,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[tsify(type = "{ code: string; message: string }")]
    pub error: Option<LlmError>,
    pub time_ms: f64,
}

impl SynthesisResult {
    /// The exit code of the command line.
    pub fn exit_code(&self) -> u8 {
        let last = self.history.last().and_then(|attempt| attempt.verification.as_ref());
        match self.status {
            SynthesisStatus::Success => 0,
            SynthesisStatus::Failed if last.is_none_or(|last| last.status != VerifyStatus::Unknown) => 1,
            SynthesisStatus::Error if self.error.as_ref().is_none_or(|error| error.code != "aborted") => 2,
            _ => 3,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, Tsify)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum SynthesisEvent {
    Prompt {
        iteration: u32,
        messages: Vec<Message>,
    },
    /// A piece of the reply.
    Text {
        iteration: u32,
        text: String,
    },
    /// The reply is complete.
    Reply {
        iteration: u32,
        usage: Usage,
    },
    Candidate {
        iteration: u32,
        code: String,
    },
    Verdict {
        iteration: u32,
        result: Box<VerifyResult>,
    },
    /// The repaired code, or null if no small edit verifies.
    Repair {
        iteration: u32,
        #[tsify(type = "string | null")]
        code: Option<String>,
    },
    Feedback {
        iteration: u32,
        text: String,
    },
    Done {
        iteration: u32,
        status: SynthesisStatus,
    },
}
