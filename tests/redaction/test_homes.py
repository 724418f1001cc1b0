import pytest

from agentscope_site.redaction.homes import without_homes


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("/home/wren/shop/a.py", "~/shop/a.py"),
        ("cd /Users/wren.b && ls", "cd ~ && ls"),
        ("In /home/wren.", "In ~."),
        ("/home/wren\nwren   4121  0.3  1.2 node", "~\nuser   4121  0.3  1.2 node"),
        ("/home/wren\nnode  4121 wren   18u  IPv6", "~\nnode  4121 user   18u  IPv6"),
        ("/home/wren\nwren 2 wren 3", "~\nwren 2 wren 3"),
        ("PATH=/bin:/home/wren/bin", "PATH=/bin:~/bin"),
        ("file:///Users/wren/a.js", "file://~/a.js"),
        ("\x1b[35m/home/wren/a.py", "\x1b[35m~/a.py"),
        ('"a\\n/home/wren/a.py"', '"a\\n~/a.py"'),
        ("cc -I/home/wren/include", "cc -I~/include"),
        ("文件在/home/wren/a.py", "文件在~/a.py"),
        (r"C:\Users\wren\shop", r"~\shop"),
        (r"c:\\users\\Wren B\\shop", r"~\\shop"),
        (r"\\wsl$\Ubuntu\home\wren\shop", r"~\shop"),
        (r"\\wsl.localhost\Ubuntu-24.04/home/wren/shop", "~/shop"),
        ("//wsl.localhost/Debian/home/wren", "~"),
        ("C:/Users/wren/shop", "~/shop"),
        ("/mnt/c/Users/wren/shop", "/mnt/c/Users/user/shop"),
        ("projects/-Users-wren-shop/a.jsonl", "projects/-Users-user-shop/a.jsonl"),
        ("C--Users-wren-shop", "C--Users-user-shop"),
        ("-rw-r--r--@ 1 wren  staff  12 a.py", "-rw-r--r--@ 1 user  staff  12 a.py"),
        ("drwxr-xr-x 2 wren wren 4096 src", "drwxr-xr-x 2 user user 4096 src"),
    ],
)
def test_a_home_folder_loses_its_name(text, clean):
    assert without_homes([text]) == [clean]
    assert without_homes([clean]) == [clean]


@pytest.mark.parametrize(
    "text",
    [
        "https://docs.invalid/home/start",
        "src/home/index.tsx ./home/page @/home/page",
        "/Users/Shared/data",
        "run --home-dir x, take-home-test",
        "-rw-r--r-- 1 root root 12 a.py",
    ],
)
def test_other_paths_stay(text):
    assert without_homes([text]) == [text]


def test_a_name_seen_in_one_text_is_hidden_in_the_others():
    texts = [
        "/Users/wren.b/shop",
        "-Users-wren-b-shop",
        "/tmp/pytest-of-wren.b/0",
        "../../Users/wren.b/x",
        "USER=wren.b",
    ]
    assert without_homes(texts) == [
        "~/shop",
        "-Users-user-shop",
        "/tmp/pytest-of-user/0",
        "../../Users/user/x",
        "USER=user",
    ]


def test_a_name_that_is_a_common_word_stays_elsewhere():
    assert without_homes(["/home/dev/shop", "npm run dev > /dev/null"]) == ["~/shop", "npm run dev > /dev/null"]
