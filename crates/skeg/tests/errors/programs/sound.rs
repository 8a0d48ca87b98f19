//! A program without mistakes.

#[derive(skeg::Schema)]
struct Part;
