//! The host's part in healing, which finds the parts of a page without selectors. The page script finds the elements.

pub mod calm;
pub mod findings;
pub mod page_copy;
