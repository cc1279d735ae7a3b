//! Model-guided fuzzing of one stored model.
