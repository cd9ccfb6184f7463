//! Embeds the files of `problems/`, so that adding a problem needs no code.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let folder = Path::new(&env::var("CARGO_MANIFEST_DIR").map_err(io::Error::other)?).join("../../problems");
    println!("cargo::rerun-if-changed=../../problems");
    let mut ids = Vec::new();
    for entry in fs::read_dir(folder)? {
        ids.extend(entry?.file_name().to_string_lossy().strip_suffix(".toml").map(str::to_owned));
    }
    ids.sort();
    let row = |id: &String| {
        format!("({id:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/../../problems/{id}.toml\"))),")
    };
    let rows: String = ids.iter().map(row).collect();
    fs::write(Path::new(&env::var("OUT_DIR").map_err(io::Error::other)?).join("problems.rs"), format!("&[{rows}]"))
}
