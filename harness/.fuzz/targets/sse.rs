#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| mcp_conform_fuzz::sse::check(input));
