"""A model of a game."""

from __future__ import annotations

import html
from functools import cached_property
from typing import Any, Literal

from _onlooker import native

from ._jobs import Json, run, run_json
from ._play import Path, Plays, natives
from ._tracker import Tracker


class Model:
    """A game's rules, with the tracker that they were learned through.

    `print(model)` gives the game in brief, and a notebook shows that with the sprites.
    """

    def __init__(self, inner: native.Model) -> None:
        self._native = inner
        game, self._minimal_actions, rate, skip, self._has_rules = inner.facts()
        self.game: str | None = game or None
        self.frame_rate: float = rate
        """Pictures a second in the play that it was learned from."""
        self.frame_skip: int = skip
        """How many of the console's frames each of those pictures stood for."""

    @classmethod
    def from_text(cls, text: str) -> Model:
        """Reads the text of a model's file, with any changes to its rules."""
        return cls(run(native.Model.from_text(text), "reading"))

    @cached_property
    def text(self) -> str:
        """The text of its file."""
        return self._native.to_text()

    @cached_property
    def tracker(self) -> Tracker:
        """The tracker whose kinds the rules speak of."""
        return Tracker(self._native.tracker())

    def save(self, path: Path, *, force: bool = False) -> None:
        """Writes it as text that can be edited. It replaces a file only with `force`."""
        native.write(path, self.text.encode(), force)

    def evaluate(self, plays: Plays) -> Json:
        """What `onlooker eval --json` prints: its accuracy on unseen play, beside a baseline."""
        return run_json(self._native.evaluate(natives(plays)), "evaluating")

    def fidelity(self, plays: Plays, *, seed: int = 0) -> Json:
        """How like the real game its own is, on unseen random play.

        It gives the share of steps with the `player_tracked`, the pace of the `real` game and of
        the `copy`, and the F1 of the `picture_ahead`, half a second on from real moments.
        """
        return run_json(self._native.fidelity(natives(plays), seed), "comparing")

    def explain(
        self,
        plays: Plays = (),
        *,
        entity: str | None = None,
        page: Path | None = None,
        force: bool = False,
    ) -> Json:
        """What `onlooker explain --json` prints: every rule, with its support and accuracy.

        The figures are from `plays`, or else from its learning. `page` is an HTML file to write.
        """
        job = self._native.explain(natives(plays, may_be_empty=True), entity, page, force)
        return run_json(job, "explaining")

    def __repr__(self) -> str:
        return f"<Model of {self.game or 'an unnamed game'}>"

    def __str__(self) -> str:
        return self._native.summary() if self._has_rules else repr(self)

    def _repr_html_(self) -> str | None:
        if not self._has_rules:
            return None
        # The frame keeps the page's styles out of the notebook.
        page = html.escape(self._native.overview())
        style = "width: 100%; height: 36em; border: 0; resize: vertical"
        return f'<iframe sandbox srcdoc="{page}" style="{style}"></iframe>'

    def __reduce__(self) -> tuple[Any, ...]:
        return Model.from_text, (self.text,)

    def __deepcopy__(self, memo: object) -> Model:
        # It never changes, and Gymnasium copies every argument of an environment.
        return self


def learn(
    plays: Plays,
    *,
    game: str | None = None,
    tracker: Literal["sprite", "difference"] = "sprite",
    model: Literal["rules", "pairs"] = "rules",
    seed: int = 0,
    most_rules: int | None = None,
    reduce: str | None = None,
    pixels_only: bool = False,
) -> Model:
    """Learns what each object of a game does, with the settings of `onlooker learn`."""
    return Model(run(native.Model.learn(natives(plays, game), locals()), "learning"))


def load(path: Path) -> Model:
    """Reads a model that `Model.save` or `onlooker learn` wrote."""
    return Model(run(native.Model.open(path), "reading"))
