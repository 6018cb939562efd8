//! The variables that switch the gate off.

pub const BYPASSES: [&str; 2] = ["FOREWARN_GATE", "NOVAHIZ_GATE"];
const OFF: [&str; 5] = ["off", "0", "false", "no", "disabled"];

pub fn is_bypass(variable: &str, value: &str) -> bool {
    BYPASSES.contains(&variable) && OFF.iter().any(|it| it.eq_ignore_ascii_case(value.trim()))
}
