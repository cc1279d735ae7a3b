//! Mutates schedules, guided by the states that they reach.
