from agentscope_site.rendering.assets import BUNDLES, COMMON, FOLDER, listed_files


def test_the_lists_name_every_script_and_style_and_nothing_else():
    folders = {COMMON, *(bundle.split(".")[0] for bundle in BUNDLES)}
    listed = {path.resolve() for folder in folders for path in listed_files(folder)}
    assert listed == {path.resolve() for path in FOLDER.rglob("*") if path.suffix in (".js", ".css")}
