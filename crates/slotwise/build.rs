//! Makes the command start sooner on Linux, where build scripts run it once for each shader.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = |key| std::env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    if target("OS") == "linux"
        && target("ENV") == "gnu"
        && !target("FEATURE").contains("crt-static")
    {
        // At a fixed address, the loader need not rewrite sixty pages of pointers.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With the unwinder built in, it has one library fewer to load.
        println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,-lgcc_eh,--no-whole-archive");
    }
}
