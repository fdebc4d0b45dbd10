//! The guest side of the tabcouncil plugin contract.
