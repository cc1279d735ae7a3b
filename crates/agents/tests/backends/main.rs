mod agents;
mod bench;
mod mock;
mod models;
mod settings;
