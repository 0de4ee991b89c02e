"""The views that list crawls, and start, pause, resume, change and delete them."""

import secrets
from collections.abc import Mapping
from threading import Lock
from typing import Any

from cachetools import LRUCache
from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from focused.errors import WrongCall
from focused.inputs.values import WrongArgument, blaming
from focused.job.steering import drop_seeds
from focused.job.topic import EXAMPLE_ARGUMENTS
from focused.web import forms, wording
from focused.web.crawls import RENDER, FolderCrawl
from focused.web.lookup import back, folder_crawl, job_folder, job_page, opened, to_finds
from focused.web.seeds import MOST_SHOWN
from focused.web.status import Status

routes = Blueprint("control", __name__)

_MOST_MORE = 10**9

_made: LRUCache[str, str] = LRUCache(100)
"""The name of the job that each form for a new crawl has made, by the form's `id`."""
_making = Lock()


@routes.get("/")
def home() -> ResponseReturnValue:
    crawls = list(job_folder().crawls().values())
    crawls.sort(key=lambda each: (not each.is_running, -each.written_at, each.name))
    if not crawls:
        return new()
    return render_template("home.html", crawls={each.name: Status.of(each) for each in crawls})


@routes.get("/new")
def new() -> ResponseReturnValue:
    """Show an empty form, or one that does the crawl `render` over in a browser."""
    model = request.args.get("render")
    form = forms.filled_in(_remembered(model)[0] | {RENDER: "true"} if model else {})
    return render_template("new.html", form=form | {"id": secrets.token_hex(8)}, problem=None)


@routes.post("/new")
def start() -> ResponseReturnValue:
    form_id = request.form.get("id") or secrets.token_hex(8)
    # A form that is sent twice makes one crawl. Changed after a step back, it makes another.
    sent = repr((form_id, [*request.form.items()]))
    with _making:
        if _made.get(sent) not in job_folder().crawls():
            try:
                arguments = forms.new_call(request.form)
                topic = arguments.get("about") or arguments.get("query", "")
                with blaming("name"):
                    crawl = job_folder().create(request.form.get("name", "").strip(), topic)
            except WrongArgument as problem:
                return render_template("new.html", form=request.form, problem=problem), 400
            crawl.begin(arguments)
            _made[sent] = crawl.name
        return to_finds(_made[sent])


@routes.get("/jobs/<name>/status")
def status(name: str) -> ResponseReturnValue:
    """The head of a job's pages, for the script that keeps it fresh."""
    return job_page("status.html", name)


@routes.post("/jobs/<name>/pause")
def pause(name: str) -> ResponseReturnValue:
    folder_crawl(name).pause()
    return back(name)


@routes.post("/jobs/<name>/resume")
def resume(name: str) -> ResponseReturnValue:
    """Go on crawling. `more` adds that many pages to the budget."""
    crawl, arguments = folder_crawl(name), {}
    with crawl.lock:
        now = Status.of(crawl)
        if "more" in request.form:
            more = request.form.get("more", 0, int)
            if not 0 < more <= _MOST_MORE:
                raise WrongCall("the number of further pages must be a whole number, 1 or more")
            arguments["max_pages"] = str(max(now.budget or 0, now.pages) + more)
        # A button acts once: on the run that it was shown with.
        if now.is_active or request.form.get("run", now.run, int) != now.run:
            return back(name)
        if not now.has_begun:
            crawl.begin(forms.new_call(forms.filled_in(crawl.first_call())))
        elif edit := crawl.unsaved_edit(now.run):
            crawl.edit(forms.checked_edit(edit) | arguments, now.run)
        else:
            crawl.start(going_on(now, arguments))
    return back(name)


@routes.get("/jobs/<name>/edit")
def edit(name: str) -> ResponseReturnValue:
    """Show the job as it is, or with the edit that no run could take up."""
    crawl = folder_crawl(name)
    now = Status.of(crawl)
    if now.has_begun:
        remembered, unsaved = _remembered(name)[0], crawl.unsaved_edit(now.run)
        seeds = f"{remembered['seeds']}\n{unsaved.get('seeds', '')}"
        form = forms.filled_in(remembered | unsaved | {"seeds": seeds})
        form["was"] = forms.snapshot(remembered)
    else:
        form = forms.filled_in(crawl.first_call())
    problem = _failed_example(form, crawl.error()) if now.state == "failed" else None
    return _edit_page(name, now, form, problem)


@routes.post("/jobs/<name>/edit")
def change(name: str) -> ResponseReturnValue:
    crawl = folder_crawl(name)
    with crawl.lock:
        now = Status.of(crawl)
        try:
            if now.has_begun:
                _change(crawl, now)
            else:
                crawl.begin(forms.new_call(request.form))
        except WrongArgument as problem:
            return _edit_page(name, now, request.form, problem), 400
    return to_finds(name)


@routes.post("/jobs/<name>/rename")
def rename(name: str) -> ResponseReturnValue:
    return to_finds(job_folder().rename(folder_crawl(name), request.form["name"].strip()).name)


@routes.post("/jobs/<name>/delete")
def delete(name: str) -> ResponseReturnValue:
    if name in job_folder().crawls():
        job_folder().delete(folder_crawl(name))
    return redirect(url_for(".home"), 303)


def _change(crawl: FolderCrawl, now: Status) -> None:
    remembered = _remembered(crawl.name)[0]
    arguments = forms.changed_call(request.form, remembered)
    dropped = forms.dropped_seeds(request.form)
    if not arguments and not dropped and not crawl.unsaved_edit(now.run):
        if now.is_active:
            return
        if 0 < (now.budget or 0) <= now.pages:
            raise WrongArgument(
                "max_pages", f"{now.pages:,} pages are fetched already, so raise this to crawl on"
            )
    crawl.stop()
    if dropped:
        drop_seeds(crawl.job, dropped)
    crawl.edit(going_on(now, arguments), Status.of(crawl).run)  # a run may have begun meanwhile


def _edit_page(name: str, now: Status, form: Mapping[str, str], problem: Any) -> str:
    unshown = _remembered(name)[1] if now.has_begun else 0
    return job_page("edit.html", name, now, form=form, problem=problem, unshown_seeds=unshown)


def _remembered(name: str) -> tuple[dict[str, str], int]:
    """Return a job's arguments with its first seeds, and how many more seeds it has."""
    with opened(name) as job:
        seeds = job.store.fact("seeds") or []
        return job.arguments | {"seeds": "\n".join(seeds[:MOST_SHOWN])}, len(seeds[MOST_SHOWN:])


def _failed_example(form: Mapping[str, str], error: str) -> WrongArgument | None:
    causes = wording.failed_examples(error)
    for field in EXAMPLE_ARGUMENTS:
        if found := [causes[url] for url in form[field].split() if url in causes]:
            return WrongArgument(field, f"correct or remove {' '.join(found).removesuffix('.')}")
    return None


def going_on(now: Status, changes: dict[str, str]) -> dict[str, str]:
    """Return the arguments with which a new run takes up the latest one."""
    if now.state in ("patience", "max_relevant", "coverage"):
        return {now.state: "none", **changes}
    is_unfinished = now.is_active or now.state in ("shutdown", "interrupted")
    # A budget that is given to a watch run would not become the job's.
    goes_on_watching = now.is_watching and is_unfinished and "max_pages" not in changes
    return {"watch": "true", **changes} if goes_on_watching else changes
