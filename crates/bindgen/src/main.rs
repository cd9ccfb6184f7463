//! Writes JavaScript bindings for a wasm file. The stock CLI would be a second version to pin.

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [input, out, name, names] = args.as_slice() else {
        return Err("usage: proviso-bindgen WASM OUT_DIR NAME keep-names|drop-names".into());
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(input).out_name(name).web(true)?.typescript(true).omit_default_module_path(true);
    Ok(bindgen.remove_name_section(names == "drop-names").remove_producers_section(true).generate(out)?)
}
