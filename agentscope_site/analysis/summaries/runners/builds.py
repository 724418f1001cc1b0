"""Compilers and build tools. A test command that does not compile prints only these."""

from agentscope_site.analysis.summaries.grammar import RTK_TICK, Weight, closing, postscript, quoted, runner, sign

GO_BUILD = runner(
    "go build",
    "build",
    ".go:",
    quoted(r"\S+\.go:\d+:\d+: (?:warning|note): .*"),  # from cgo
    # `go vet` words its findings the same way.
    sign(r"(?:vet: )?(?:\./)?(?P<failed_scope>\S+\.go):\d+:\d+: \S.*", "failed"),
)

RUSTC = runner(
    "rustc",
    "build",
    "target(s) in |error: could not compile|error[E|cargo clippy: ",
    closing(rf"{RTK_TICK}cargo clippy: No issues found", "passed"),
    closing(r"cargo clippy: (?P<failed>[1-9]\d*) errors, \d+ warnings"),
    closing(r" *Finished (?:`(?:dev|release)` profile|dev|release) \[.*\] target\(s\) in .*", "passed"),
    sign(r"error: could not compile `(?P<failed_scope>[^`\n]+)`.*", "failed"),
    sign(r"error\[E\d{4}\]: .*", "failed"),
)

MAVEN = runner(
    "maven",
    "build",
    "] BUILD |] COMPILATION ERROR|] Failed to execute goal|] [Help 1] http",
    closing(r"\[INFO\] BUILD SUCCESS", "passed"),
    closing(r"\[INFO\] BUILD FAILURE", "failed"),
    sign(r"\[ERROR\] COMPILATION ERROR :", "failed"),
    postscript(r"\[ERROR\] Failed to execute goal .*", "failed", Weight.SIGN),
    # All that a short tail leaves of a failure.
    sign(r"\A(?:\[ERROR\](?: (?:To see|Re-run|For more|Please|See|->) .*)?\n)*\[ERROR\] \[Help 1\] http.*", "failed"),
)

DOTNET_BUILD = runner(
    "dotnet build",
    "build",
    "Build succeeded|Build FAILED|Build failed with|: error | Error(s)",
    closing(r"Build succeeded(?:\.|(?: with \d+ warning\(s\))? in [\d.]+s)", "passed"),
    closing(r"Build (?:FAILED\.|failed with \d+ error\(s\).* in [\d.]+s)", "failed"),
    postscript(r" *\d+ Warning\(s\)\n +(?P<failed>\d+) Error\(s\)", weight=Weight.TOTAL),
    postscript(r"(?P<failed_scope>\S+)\(\d+,\d+\): error (?:CS|FS|BC)\d+: .*", "failed", Weight.SIGN),
)

C_COMPILER = runner(
    "cc",
    "build",
    " error: |ninja: build stopped",
    sign(r"(?P<failed_scope>\S+\.(?:c|cc|cpp|cxx|h|hpp|m|mm)):\d+:\d+: (?:fatal )?error: .*", "failed"),
    sign(r"collect2: error: ld returned .*|ninja: build stopped: subcommand failed\.", "failed"),
)

SWIFT_BUILD = runner(
    "swift build",
    "build",
    ".swift:|Build complete!|command failed with exit code|** BUILD ",
    closing(r"Build complete!.*|\*\* BUILD SUCCEEDED \*\*.*", "passed"),
    closing(r"\*\* BUILD FAILED \*\*", "failed"),
    sign(r"(?P<failed_scope>\S+\.swift):\d+:\d+: error: .*", "failed"),
    sign(r"error: [\w-]+ command failed with exit code \d+.*", "failed"),
)

VITE = runner(
    "vite",
    "build",
    "✓ built in |error during build:",
    closing(r"✓ built in [\d.]+m?s", "passed"),
    closing(r"error during build:", "failed"),
)

NEXT = runner(
    "next build",
    "build",
    "> Build error occurred|Failed to compile.",
    closing(r"> Build error occurred|Failed to compile\.", "failed"),
)

RUNNERS = (GO_BUILD, RUSTC, MAVEN, DOTNET_BUILD, C_COMPILER, SWIFT_BUILD, VITE, NEXT)
