//! Tests through the real binary, each in a workspace of its own.

mod workspace;

mod environment;
mod languages;
mod limits;
mod machine;
mod run;
mod sandbox;
mod stopping;
mod timeouts;
mod toolchains;

mod assignments;
mod compare;
mod export;
mod first_release;
mod forks;
mod hand_back;
mod hand_ins;
mod marks;
mod pages;
mod questions;
mod regrade;
mod review;
mod roster;
mod second_release;
mod similar;
mod slips;
mod term;

mod autograder;
mod big_cases;
mod browser;
mod by_method;
mod data_files;
mod interactive;
mod interfaces;
mod notebooks;
mod programs;
mod prompts;
mod round_trip;
mod rules;
mod sanitize;
mod staff_driver;
mod suites;

mod authoring;
mod cache;
mod checkers;
mod docs;
mod handout;
mod import;
mod kattis;
mod stress;
mod stress_class;
mod verify;

mod shards;
mod shared_jvm;
mod slurm;
