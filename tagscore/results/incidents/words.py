"""An incident in words: in full, and in a line for the alerts that follow the first."""

from dataclasses import dataclass
from datetime import timedelta

from tagscore.configs.model import Config
from tagscore.inputs.days import Days
from tagscore.results.incidents.incident import Grounds, Incident, Status
from tagscore.results.shifts.series import Measure
from tagscore.results.shifts.shift import ALL_TAGS, Signal
from tagscore.results.shifts.symptoms import Symptoms
from tagscore.results.shifts.words import Wording
from tagscore.results.words import day_in_words, distinct_numbers

_ACCEPTED = {
    Grounds.CONFIG: "is accepted as the new level",
    Grounds.NEWS: "was news: truth shares the change",
    Grounds.RETIRED: "is no longer followed: its model, slice or topic is retired or removed",
}


@dataclass(frozen=True)
class Teller:
    config: Config
    topic_names: dict[str, str]
    symptoms: Symptoms

    def in_full(self, incident: Incident) -> str:
        """Without the model's name."""
        return f"{self.fault(incident)} {self._course(incident)}"

    def in_a_line(self, incident: Incident) -> str:
        if incident.signal == Signal.SLIDE:
            return f"{self._slide(incident)}, since {self._start(incident)}."
        if wording := self._wording(incident):
            return f"{wording.what}, since {self._start(incident)}."
        return self.in_full(incident)

    def fault(self, incident: Incident) -> str:
        """One that has ended, or whose days this run has not counted, keeps its words."""
        wording = self._wording(incident)
        if wording is None or (incident.fault and incident.status != Status.OPEN):
            return incident.fault
        if incident.signal == Signal.SLIDE:
            words = f"{self._slide(incident)}."
        else:
            words = wording.in_full(incident.last_day)
        if incident.measure == Measure.TRUTH:
            words += " If truth only takes longer than this, raise `dates.truth_lag_days`."
        if incident.model and incident.scope == ALL_TAGS and (symptom := self._symptom(incident)):
            words += f" Likeliest cause: {symptom}."
        return words

    def _wording(self, incident: Incident) -> Wording | None:
        day = incident.series.on(incident.last_day)
        if incident.fault and not day.size:
            return None
        name = self.topic_names.get(incident.scope.topic or "")
        return Wording(incident.scope, day, incident.usual, name, self.config.weight is not None)

    def _slide(self, incident: Incident) -> str:
        usual, value = distinct_numbers(incident.usual, incident.value)
        return f"{incident.measure} has sunk from {usual} to {value}"

    def _symptom(self, incident: Incident) -> str | None:
        """On its last day, or in a slide's last week."""
        first, last = incident.first_day, incident.last_day
        start = max(first, last - timedelta(days=6)) if incident.signal == Signal.SLIDE else last
        return self.symptoms.explain(
            str(incident.model), incident.measure, Days(start, last), first
        )

    def _start(self, incident: Incident) -> str:
        day = day_in_words(incident.first_day)
        return f"about {day}" if incident.signal == Signal.SLIDE else day

    def _course(self, incident: Incident) -> str:
        start, end = self._start(incident), day_in_words(incident.last_day)
        began = f"It began {start}" if incident.signal == Signal.SLIDE else f"It began on {start}"
        if incident.status == Status.OPEN:
            return f"{began}."
        if incident.grounds:
            return f"{began}, and {_ACCEPTED[incident.grounds]}."
        if incident.first_day == incident.last_day:
            return f"It was seen on {start} only, and has recovered."
        return f"It lasted from {start} to {end}, and has recovered."
