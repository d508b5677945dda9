"""`xrepro ci`: writes workflows, and the commands that their steps call."""

import os
import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from xrepro.cli import options
from xrepro.cli.report import Folder, latest_run, reports_near
from xrepro.commands.ci import github_actions, nightly_history, workflows
from xrepro.commands.ci.comment import CommentRefused, GitHub, pull_request_number, update_comment
from xrepro.commands.ci.plan import Trigger, make_plan
from xrepro.config.location import shown
from xrepro.controller.warning import warn
from xrepro.errors import UsageError
from xrepro.model.result import FailOn
from xrepro.reports.markdown import markdown
from xrepro.reports.text import for_terminal
from xrepro.store import load_run
from xrepro.store.atomic import write_atomically
from xrepro.store.codec import encode

ci = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Run the matrix nightly and on pull requests.\n\nExample: xrepro ci github --install tools/xrepro",
)

Install = Annotated[
    str,
    typer.Option(metavar="PATH|URL", help="Where runners get xrepro: a git URL, or a path in this repository."),
]
PrFailOn = Annotated[
    FailOn, typer.Option(case_sensitive=False, help="With new, a pull request passes surprises that last night had.")
]
MaxJobs = Annotated[int | None, typer.Option(min=1, metavar="N", help="Pack the cells into at most this many jobs.")]
Force = Annotated[bool, typer.Option("--force", help="Replace files that were edited.")]


@ci.command()
def github(
    install: Install,
    fail_on: PrFailOn = "any",
    max_jobs: MaxJobs = None,
    force: Force = False,
    file: options.MatrixFile = None,
) -> None:
    """Write GitHub workflows for pull requests and nights.

    Example: xrepro ci github --install https://example.org/xrepro.git@v0.5.0
    """
    setup = workflows.WorkflowSettings.of(options.open_matrix(file), install, fail_on, max_jobs)
    for path in workflows.write_files(setup.top, workflows.github_files(setup), force=force):
        print(f"Wrote {shown(path)}")


@ci.command()
def gitlab(
    install: Install,
    fail_on: PrFailOn = "any",
    max_jobs: MaxJobs = None,
    force: Force = False,
    file: options.MatrixFile = None,
) -> None:
    """Write a GitLab pipeline for merge requests and schedules.

    Example: xrepro ci gitlab --install https://example.org/xrepro.git@v0.5.0
    """
    setup = workflows.WorkflowSettings.of(options.open_matrix(file), install, fail_on, max_jobs)
    files, main = workflows.gitlab_files(setup), setup.top / ".gitlab-ci.yml"
    include = f"include:\n  - local: {workflows.GITLAB_FILE}\n"
    if not os.path.lexists(main):
        files[main.name] = include
    for path in workflows.write_files(setup.top, files, force=force):
        print(f"Wrote {shown(path)}")
    if not main.is_file() or workflows.GITLAB_FILE not in main.read_text(errors="replace"):
        print(f"Add this to {shown(main)}:\n{include}", end="")
    print(f"For nightly runs, add a pipeline schedule in GitLab, such as '{setup.schedule}'.")


@ci.command()
def plan(
    cells: options.Cells = None,
    case: Annotated[str | None, typer.Option(metavar="GLOB", help="Only these cases.")] = None,
    suite: options.Suite = None,
    event: Annotated[
        Trigger | None, typer.Option("--for", help="Take the suite of this name, if there is one.")
    ] = None,
    fork: Annotated[bool, typer.Option("--fork", help="Plan no job on a self-hosted runner.")] = False,
    max_jobs: MaxJobs = None,
    github_output: Annotated[bool, typer.Option("--github-output", help="Also set the step's outputs.")] = False,
    gitlab_pipeline: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a child pipeline.")] = None,
    fail_on: Annotated[FailOn, typer.Option(help="For the child pipeline.")] = "any",
    file: options.MatrixFile = None,
    as_json: options.Json = False,
) -> None:
    """Print the CI jobs that cover the matrix, each with its runner.

    Example: xrepro ci plan --for nightly --json
    """
    # A form's field may be blank, or hold several cells.
    patterns = [word for text in cells or () for word in re.split(r"[\s,]+", text) if word]
    case = (case or "").strip() or None
    matrix = options.open_matrix(file)
    options.warn_of_idle_selectors(matrix)
    made = make_plan(
        matrix,
        service="gitlab" if gitlab_pipeline else "github",
        event=event,
        cells=patterns,
        case=case,
        suite=suite,
        fork=fork,
        max_jobs=max_jobs,
    )
    if github_output:
        github_actions.write_outputs(made)
    if gitlab_pipeline:
        child = workflows.gitlab_child(made, event, case, fail_on, by_hand=bool(patterns or case))
        write_atomically(gitlab_pipeline, [child])
    if made.nothing and github_output:
        print(github_actions.annotation("warning", made.nothing, title="xrepro ran nothing"), file=sys.stderr)
    elif made.nothing:
        warn(made.nothing)
    for cell, why in made.withheld.items():
        warn(f"{cell} gets no job: {why}")
    if as_json:
        print(encode(made))
        return
    for job in made.include:
        where = f" on {', '.join(job.runner)}" if job.runner else ""
        print(for_terminal(job.name + where + ("" if job.cells == job.name else f": {job.cells}")))


@ci.command()
def publish(folder: Folder = None, file: options.MatrixFile = None) -> None:
    """Write a run to GitHub's job summary, and annotate its surprises.

    Example: xrepro ci publish reports/latest
    """
    run = load_run(folder or latest_run(file))
    if not github_actions.write_summary(run):
        warn("GITHUB_STEP_SUMMARY is not set, so there is no job summary to write")
    checkout = Path(os.environ.get("GITHUB_WORKSPACE") or Path.cwd())
    for line in github_actions.annotations(run, checkout, reports_near(file).parent):
        print(line)


@ci.command()
def comment(
    folder: Folder = None,
    pr: Annotated[int | None, typer.Option(min=1, metavar="N", help="Default: the job's pull request.")] = None,
    repo: Annotated[str | None, typer.Option(metavar="OWNER/NAME", envvar="GITHUB_REPOSITORY")] = None,
    key: Annotated[str, typer.Option(metavar="WORD", help="Keeps apart the comments of several matrices.")] = "run",
    fallback: Annotated[bool, typer.Option(help="Write the job summary if GitHub refuses the comment.")] = True,
    file: options.MatrixFile = None,
) -> None:
    """Create or update one pull request comment, with the token in GITHUB_TOKEN.

    Example: xrepro ci comment reports/latest --repo owner/name --pr 12
    """
    run = load_run(folder or latest_run(file))
    if not repo or not re.fullmatch(r"[\w.-]+/[\w.-]+", repo, re.ASCII):
        raise UsageError("--repo takes OWNER/NAME" + (f", not '{repo}'" if repo else ""))
    if not re.fullmatch(r"\w+([.-]\w+)*", key, re.ASCII):
        raise UsageError(f"--key takes letters, digits, dots and dashes, not '{key}'")
    number, token = pr or pull_request_number(), os.environ.get("GITHUB_TOKEN", "").strip()
    if not (token.isascii() and token.isprintable()):
        raise UsageError("GITHUB_TOKEN holds characters that no token has")
    api = (os.environ.get("GITHUB_API_URL") or "https://api.github.com").rstrip("/")
    server, job = os.environ.get("GITHUB_SERVER_URL"), os.environ.get("GITHUB_RUN_ID")
    link = f"{server}/{repo}/actions/runs/{job}" if server and job else None
    try:
        if not token:
            raise CommentRefused("GITHUB_TOKEN is not set")
        print(f"Comment {update_comment(GitHub(api, token), repo, number, run, key, link)}")
    except CommentRefused as refusal:
        warn(f"no comment was posted: {refusal}")
        if fallback and not github_actions.write_summary(run):
            print(markdown(run), end="")
            raise typer.Exit(refusal.exit_code) from None


@ci.command()
def remember(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run's folder.")],
    history: Annotated[Path, typer.Argument(metavar="HISTORY", help="A folder for --baseline.")],
) -> None:
    """Add a run's results, without its evidence, to a folder of the newest 30.

    Example: xrepro ci remember reports/latest nights
    """
    nightly_history.remember(load_run(folder), history)
