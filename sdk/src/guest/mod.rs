//! Joins the traits to the generated bindings. Only the macros use this.

pub mod controls;
pub mod decoder;
pub mod provider;
pub mod role;
