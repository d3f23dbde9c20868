//! An argument uses `$(NAME)` and the container declares no such variable, or it uses `${NAME}` and no shell reads it.
//!
//! Kubernetes passes the text as it is written.
//!
//! Bad: `--metrics-bind-address=$(POD_IP):8080` without `POD_IP` in `env`, or `${POD_IP}` in its place.
//!
//! Good: `$(POD_IP)`, with the variable in `env`.

use super::{Context, Finding, Rule};

pub fn check(context: &Context) -> Vec<Finding> {
    context.launched(Rule::UndeclaredVariable)
}
