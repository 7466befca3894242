//! `--report`, as text and in a browser.

use std::process::Command;

use slotwise::Target;

use crate::Scratch;

const HOSTILE: &str = r#"<script>document.title='ran'</script>\"&"#;

/// The example pipeline's page, with `to_eye` under a name that is markup.
fn hostile_page(scratch: &Scratch, command: &str) -> String {
    let text = scratch.ok("print examples/lit.vert.spv");
    scratch.write(
        "lit.sir",
        text.replace(
            "var output @to_eye",
            &format!("var output @to_eye \"{HOSTILE}\""),
        ),
    );
    scratch.ok(&format!(
        "{command} lit.sir examples/lit.frag.spv -o out --report page.html"
    ));
    scratch.read_text("page.html")
}

#[test]
fn the_page_stands_alone_and_draws_both_sides() {
    let page = hostile_page(&Scratch::new(), "link");
    for outside in ["<script", "src=", "href=", "url("] {
        assert!(!page.contains(outside), "{page}");
    }
    let [_, before, after] = page.split("<caption>").collect::<Vec<_>>()[..] else {
        panic!("{page}")
    };
    let after = after.split("</table>").next().unwrap();
    assert_eq!(
        [before, after].map(|grid| grid.matches("<tr><th>generic").count()),
        [7, 3]
    );
    assert!(before.contains("class=\"gone\">world_tangent"));
    assert!(!after.contains("world_tangent"));
}

#[test]
fn each_target_draws_its_own_slots() {
    let scratch = Scratch::new();
    let rows = ["0x090", "slot 3", "vpc 4", "export 33"];
    for (target, row) in Target::NAMES.iter().zip(rows) {
        let page = hostile_page(&scratch, &format!("compile -t {target}"));
        let drawn = page.split_once("grid hardware").unwrap().1;
        assert!(
            drawn.contains(&format!("<tr><th>{row}<td colspan")),
            "{drawn}"
        );
        assert!(!page.contains("<script"), "{page}");
    }
}

/// The text that `script` leaves as the body of `page`, in a browser.
fn in_browser(scratch: &Scratch, page: &str, script: &str) -> String {
    scratch.write("probe.html", format!("{page}<script>{script}</script>"));
    let mut browser = Command::new("chromium");
    // CI runs as root, where Chromium will not start with its sandbox.
    browser.args([
        "--headless",
        "--no-sandbox",
        "--disable-background-networking",
        "--dump-dom",
    ]);
    browser.arg(format!(
        "--user-data-dir={}",
        scratch.path("profile").display()
    ));
    browser.arg(format!("file://{}", scratch.path("probe.html").display()));
    let dom = String::from_utf8(browser.output().unwrap().stdout).unwrap();
    let (_, from_body) = dom.split_once("<body>").expect(&dom);
    let (body, _) = from_body.split_once("</body>").expect(&dom);
    body.to_owned()
}

#[test]
fn a_browser_lays_out_the_grids_and_keeps_names_as_text() {
    // The scripts that exist, then widths in components: on the API's grid, and on the hardware's.
    const PROBE: &str = "
        const named = (grid, name) => [...document.querySelectorAll(grid + ' td')].find(td => td.textContent.startsWith(name));
        const columns = (grid, name) => Math.round(named(grid, name).offsetWidth / named(grid, 'fog').offsetWidth);
        const [api, hardware] = ['.grid', '.output .hardware'];
        document.body.textContent = [
            document.scripts.length,
            columns(api, 'uv'), columns(api, 'world_tangent'), named(api, '<scr').textContent.length,
            columns(hardware, 'world_normal'), named(hardware, '<scr').textContent.length,
            named(api, 'fog').style.cssText == named(hardware, 'fog').style.cssText,
        ].join(' ');";
    if !crate::is_installed("chromium") {
        return;
    }
    let scratch = Scratch::new();
    // The backslash is an escape of the text IR, and no part of the name.
    let length = HOSTILE.len() - 1;
    for target in Target::NAMES {
        let page = hostile_page(&scratch, &format!("compile -t {target}"));
        assert_eq!(
            in_browser(&scratch, &page, PROBE),
            format!("1 2 4 {length} 3 {length} true")
        );
    }
}
