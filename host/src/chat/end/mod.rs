//! Decides whether an answer has ended. `signs` reduces the page and the network to a few named signs, and `table`
//! turns them into a verdict. `doubt` says when that verdict is no proof.
//!
//! To add a sign, give it a field of `EndSigns` and read it in `signs.rs`. Then give it a column and its rows in
//! `table.rs`; rows that do not name a column accept any value of it. The tests walk every combination of signs, and
//! compare the table with the one in `docs/healing.md`.

pub mod doubt;
pub mod signs;
pub mod table;
#[cfg(test)]
mod tests;
