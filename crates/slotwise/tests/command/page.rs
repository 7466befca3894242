//! `--report`, as text and in a browser.

use std::process::Command;

use crate::Desk;

const HOSTILE: &str = r#"<script>document.title='ran'</script>\"&"#;

/// The example pipeline's page, with `to_eye` under a name that is markup.
fn hostile_page(desk: &Desk) -> String {
    let text = desk.ok("print examples/lit.vert.spv");
    desk.write(
        "lit.sir",
        text.replace("var output @to_eye", &format!("var output @to_eye \"{HOSTILE}\"")),
    );
    desk.ok("link lit.sir examples/lit.frag.spv -o out --report page.html");
    String::from_utf8(desk.read("page.html")).unwrap()
}

#[test]
fn the_page_stands_alone_and_draws_both_sides() {
    let page = hostile_page(&Desk::new());
    assert!(
        ["<script", "src=", "href=", "url("].iter().all(|outside| !page.contains(outside)),
        "{page}"
    );
    let [_, before, after] = page.split("<caption>").collect::<Vec<_>>()[..] else {
        panic!("{page}")
    };
    let after = after.split("</table>").next().unwrap();
    assert_eq!([before, after].map(|grid| grid.matches("<tr><th>generic").count()), [7, 3]);
    assert!(before.contains("class=\"gone\">world_tangent") && !after.contains("world_tangent"));
}

#[test]
fn a_browser_lays_out_the_grid_and_keeps_names_as_text() {
    const PROBE: &str = "<script>
        const named = name => [...document.querySelectorAll('.grid td')].find(td => td.textContent.startsWith(name));
        const columns = name => Math.round(named(name).offsetWidth / named('fog').offsetWidth);
        document.body.textContent = [
            document.scripts.length, columns('uv'), columns('world_tangent'), named('<scr').textContent.length,
        ].join(' ');
    </script>";
    if !crate::is_installed("chromium") {
        return;
    }
    let desk = Desk::new();
    desk.write("probe.html", hostile_page(&desk) + PROBE);
    let mut browser = Command::new("chromium");
    // CI runs as root, where Chromium will not start with its sandbox.
    browser.args(["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]);
    browser.arg(format!("--user-data-dir={}", desk.path("profile").display()));
    let dom =
        browser.arg(format!("file://{}", desk.path("probe.html").display())).output().unwrap();
    let dom = String::from_utf8_lossy(&dom.stdout);
    assert!(dom.contains(&format!("<body>1 2 4 {}</body>", HOSTILE.len() - 1)), "{dom}");
}
