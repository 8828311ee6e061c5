"""Puts the student's answers and own cells into the master, and notes each repair."""

import re
from collections import defaultdict
from collections.abc import Collection

from evalcourse import cells, python_code
from evalcourse.rebuild.helpers import bring_helpers_forward
from evalcourse.rebuild.matching import Match, match_cells
from evalcourse.rebuild.notebook import Rebuilt, Step
from evalcourse.rebuild.reading import HandedCell
from evalcourse.rebuild.template import Slot, Template, squeeze

KANA = re.compile(r"[ぁ-ヿ]")
PRYING = re.compile(r"\b(_getframe|f_back|get_objects|get_referrers|ctypes|evalcourse)\b")


def rebuild(template: Template, handed: list[HandedCell], prefer_own: Collection = ()) -> Rebuilt:
    """For the answers in `prefer_own`, a function in the student's own cell wins."""
    return _Assembly(template, match_cells(template, handed), prefer_own).build()


class _Assembly:
    def __init__(self, template: Template, matches: list[Match], prefer_own: Collection) -> None:
        self.template = template
        self.prefer_own = prefer_own
        self.rebuilt = Rebuilt(template, _language(template, matches))
        self.copies: dict[int, list[Match]] = defaultdict(list)
        self.own: list[Match] = []
        for match in matches:
            if match.slot is not None:
                self.copies[match.slot].append(match)
                self._keep_additions(match, match.slot)
            elif match.cell.source.strip():
                self.own.append(match)
        if any(match.by_content and match.slot is not None for match in matches if match.in_place):
            self.rebuilt.repairs.append(
                "Cells had lost their metadata; recognised by their content."
            )

    def build(self) -> Rebuilt:
        filled = [self._fill(index, slot) for index, slot in enumerate(self.template.slots)]
        steps = self._own_steps(-1)
        for index, group in enumerate(filled):
            steps += group + self._own_steps(index)
        self.rebuilt.steps = bring_helpers_forward(steps, self.rebuilt.repairs)
        code = (step.source for step in steps if step.is_students and step.runs)
        if prying := sorted({word for source in code for word in PRYING.findall(source)}):
            self.rebuilt.flags.append(
                f"Its code uses {', '.join(prying)}, which can reach the tests."
            )
        return self.rebuilt

    def _own_steps(self, after: int) -> list[Step]:
        return [_own(match.cell) for match in self.own if match.after == after]

    def _keep_additions(self, match: Match, index: int) -> None:
        """An import or a helper typed into one of the master's cells is the student's own work."""
        slot = self.template.slots[index]
        if slot.role not in {"teaching", "display", "test"} or slot.is_untouched(match.cell.source):
            return
        if added := python_code.additions(match.cell.source, slot.cell.source):
            after = index - 1 if slot.role == "test" else index
            self.own.append(Match(HandedCell("code", added), None, after))

    def _fill(self, index: int, slot: Slot) -> list[Step]:
        if slot.role == "answer":
            return self._code_answer(index, slot)
        if slot.role == "written":
            return self._written_answer(index, slot)
        if slot.role == "test":
            self._note_test_damage(slot, self.copies[index])
        master = slot.edition(self.rebuilt.language)
        return [Step(slot.role, master.cell_type, master.source, slot)]

    def _note_test_damage(self, slot: Slot, copies: list[Match]) -> None:
        # A checksum that we do not know marks a test from another release, which nobody edited.
        current = [
            m.cell for m in copies if not m.cell.checksum or m.cell.checksum in slot.checksums
        ]
        if not copies:
            self._repair(slot, "the test was missing; restored")
        elif len(copies) > 1:
            self._repair(slot, "the test was copied; run once")
        elif any(
            cell.kind != "code" or squeeze(cell.source) not in slot.handed_out for cell in current
        ):
            self._repair(slot, "the test was edited; restored")

    def _attempted_copies(self, index: int, slot: Slot) -> list[HandedCell]:
        copies = self.copies[index]
        if len(copies) > 1:
            self._repair(slot, "the cell was copied or split; the last attempt counts")
        elif copies and not copies[0].in_place:
            self._repair(slot, "the cell was moved; put back")
        if any(match.cell.kind != slot.cell.cell_type for match in copies):
            self._repair(slot, "the cell's type was changed; restored")
        attempted = [match.cell for match in copies if not slot.is_untouched(match.cell.source)]
        # A cell pasted from another lesson can have the same grade_id, and must not come last.
        return sorted(attempted, key=lambda cell: _belongs(slot, cell))

    def _code_answer(self, index: int, slot: Slot) -> list[Step]:
        parts = [cell.source for cell in self._attempted_copies(index, slot)]
        filled = frozenset().union(*map(python_code.filled_names, parts))
        for name in sorted(slot.names & self.template.by_name.keys()):
            found = self._defined_elsewhere(index, slot, name)
            if found is None or found.cell.source in parts:
                continue
            is_rival = name in filled and name in slot.parameters
            if name not in filled or (is_rival and slot.grade_id in self.prefer_own):
                parts.append(found.cell.source)
                self.own = [match for match in self.own if match is not found]
                self._repair(slot, f"`{name}` was answered in another cell; used")
            elif is_rival:
                self.rebuilt.rivals.add(slot.grade_id)
        self._keep_out_of_the_way(index, slot)
        if not parts:
            self._note_if_lost(index, slot)
            return [Step("answer", "code", slot.cell.source, slot, slot.grade_id)]
        self.rebuilt.answers[slot.grade_id] = "\n\n".join(_not_superseded(parts, slot.names))
        earlier = [Step("own", "code", source, answers=slot.grade_id) for source in parts[:-1]]
        return [*earlier, Step("answer", "code", parts[-1], slot, slot.grade_id)]

    def _defined_elsewhere(self, index: int, slot: Slot, name: str) -> Match | None:
        other_answers = [
            match
            for other, copies in list(self.copies.items())
            if other != index and self.template.slots[other].role == "answer"
            for match in copies
        ]
        for match in reversed([*other_answers, *self.own]):
            source = match.cell.source if match.cell.kind == "code" else ""
            right_kind = name not in slot.parameters or name in python_code.names(source).functions
            if right_kind and name in python_code.filled_names(source):
                return match
        return None

    def _keep_out_of_the_way(self, index: int, slot: Slot) -> None:
        """`recall = recall(...)` or a blank copy, between an answer and its test, would undo it."""
        for match in self.own:
            if match.after == index and match.cell.kind == "code":
                bound = python_code.names(match.cell.source).bound & slot.names
                if bound & slot.parameters.keys() or bound - python_code.filled_names(
                    match.cell.source
                ):
                    match.after = index - 1

    def _written_answer(self, index: int, slot: Slot) -> list[Step]:
        parts = [cell.source for cell in self._attempted_copies(index, slot)]
        if not parts and (nearby := self._text_beside(index)):
            parts = ["\n\n".join(nearby)]
            self._repair(slot, "the answer was written in another cell; used")
        if not parts:
            self._note_if_lost(index, slot)
            blank = slot.edition(self.rebuilt.language).source
            return [Step("prose", slot.cell.cell_type, blank, slot)]
        self.rebuilt.answers[slot.grade_id] = parts[-1]
        earlier = [Step("own", "markdown", source) for source in parts[:-1]]
        return [*earlier, Step("written", "markdown", parts[-1], slot, slot.grade_id)]

    def _text_beside(self, index: int) -> list[str]:
        """Words added to the question above, or put in a new cell next to the empty one."""
        question = self.template.slots[index - 1]
        texts = [
            match.cell.source.removeprefix(edition.source).strip()
            for match in self.copies[index - 1]
            for edition in question.editions.values()
            if question.role == "prose" and match.cell.source.startswith(edition.source)
        ]
        beside = [m for m in self.own if m.after in {index - 1, index} and _is_words(m.cell)]
        self.own = [match for match in self.own if match not in beside]
        texts += [match.cell.source for match in beside]
        return [text for text in texts if not self.template.slots[index].is_untouched(text)]

    def _note_if_lost(self, index: int, slot: Slot) -> None:
        following = self.template.slots[index : index + 2]
        if not self.copies[index] and any(cells.is_graded(each.cell) for each in following):
            self.rebuilt.flags.append(f"{slot.grade_id}: the cell is gone and no answer was found.")

    def _repair(self, slot: Slot, what: str) -> None:
        self.rebuilt.repairs.append(f"{slot.grade_id}: {what}.")


def _own(cell: HandedCell) -> Step:
    return Step("own", "code" if cell.kind == "code" else "markdown", cell.source)


def _belongs(slot: Slot, cell: HandedCell) -> tuple[bool, bool]:
    functions = python_code.names(cell.source).functions if slot.role == "answer" else {}
    enough = (functions.get(name) in {None, count} for name, count in slot.parameters.items())
    return not cell.checksum or cell.checksum in slot.checksums, all(enough)


def _not_superseded(parts: list[str], names: frozenset[str]) -> list[str]:
    filled = [python_code.filled_names(part) & names for part in parts]
    return [
        part
        for position, part in enumerate(parts)
        if not filled[position] or filled[position] - frozenset().union(*filled[position + 1 :])
    ]


def _is_words(cell: HandedCell) -> bool:
    """A new cell is a code cell, and beginners write their sentences into it as it is."""
    if cell.kind != "code":
        return True
    is_sentence = (
        python_code.parse(cell.source) is None and not python_code.names(cell.source).bound
    )
    return is_sentence or python_code.is_blank(cell.source)


def _language(template: Template, matches: list[Match]) -> str:
    """Told from the lesson's own prose, since the metadata may be gone."""
    prose = [
        m.cell.source
        for m in matches
        if m.slot is not None and template.slots[m.slot].role == "prose"
    ]
    is_japanese = 2 * sum(bool(KANA.search(text)) for text in prose) > len(prose)
    return "ja" if is_japanese else "en"
