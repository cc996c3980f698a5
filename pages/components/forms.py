"""A form's values, in one record from which its widgets are drawn.

Streamlit forgets the value of a widget that a run does not draw, as after an error, under another
choice or on another page. It also takes a widget with no key for a new one when its options change.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import streamlit as st
from pydantic.fields import FieldInfo

from disq_core.files.source import SourceFile
from disq_core.spec import Spec, extras_of, value_type
from pages.components.text import aside


class Form:
    """`entered` has what the user has changed, by the field's label. Other fields show a default.

    Each method draws a field and returns its value. Its other arguments go to the widget.
    """

    def __init__(self, name: str) -> None:
        self._name = name
        self._parts: list[Form] = []
        self.entered: dict[str, Any] = st.session_state.setdefault(f"form-{name}", {})
        self._editions: Counter[str] = st.session_state.setdefault(f"editions-{name}", Counter())

    def part(self, name: str) -> "Form":
        """For fields that hold another value under each probe, say."""
        self._parts.append(Form(f"{self._name}/{name}"))
        return self._parts[-1]

    def put(self, label: str, value: Any) -> None:
        """Before the field is drawn. It gets a new widget, as the old one would keep its text."""
        self.entered[label] = value
        self._editions[label] += 1

    def clear(self) -> None:
        """Once it has been acted on. The next run draws the defaults, in its parts too."""
        for part in self._parts:
            part.clear()
        for label in self.entered:
            self._editions[label] += 1
        self.entered.clear()

    def _key(self, label: str) -> str:
        return f"{self._name}/{label}/{self._editions[label]}"

    def _draw(self, widget: Callable[..., Any], label: str, **options: Any) -> Any:
        def keep() -> None:
            self.entered[label] = st.session_state[key]

        key = self._key(label)
        return widget(label, key=key, on_change=keep, **options)

    def field(self, widget: Callable[..., Any], label: str, default: Any, **options: Any) -> Any:
        """For the widgets that take a `value`: text, numbers and switches."""
        return self._draw(widget, label, value=self.entered.get(label, default), **options)

    def optional_number(self, label: str, default: int | None = None, **options: Any) -> Any:
        # Streamlit lets a number be emptied only if its `value` is None, so it is set by its key.
        st.session_state.setdefault(self._key(label), self.entered.get(label, default))
        return self._draw(st.number_input, label, value=None, persist_state="session", **options)

    def choice(
        self,
        label: str,
        titles: Mapping[Any, str] | Sequence[str],
        default: Any = None,
        widget: Callable[..., Any] = st.selectbox,
        **options: Any,
    ) -> Any:
        """With no `default`, the first is chosen."""
        value = self.entered.get(label, default)
        known = _titles(titles, [value] if value and options.get("accept_new_options") else [])
        value = value if value in known else next(iter(known))
        if widget == st.segmented_control:
            options |= {"default": value, "required": True}
        else:
            options["index"] = list(known).index(value)
        return self._draw(widget, label, **_listing(known), **options)

    def choices(
        self,
        label: str,
        titles: Mapping[Any, str] | Sequence[str],
        default: Iterable[Any] = (),
        **options: Any,
    ) -> list[Any]:
        values = list(self.entered.get(label, default))
        known = _titles(titles, values if options.get("accept_new_options") else [])
        options |= {"default": [value for value in values if value in known], "select_all": False}
        return list(self._draw(st.multiselect, label, **_listing(known), **options))

    def upload(self, label: str) -> SourceFile | None:
        """A widget cannot be handed a file, so one that it has forgotten is named below it."""
        in_widget = self._draw(st.file_uploader, label)
        if (file := self.entered.get(label)) is None:
            return None
        if in_widget is None:
            with st.container(horizontal=True, vertical_alignment="center"):
                aside(f"Uploaded: {file.name}")
                key = f"remove-{self._key(label)}"
                st.button("Remove", key=key, on_click=self.put, args=(label, None))
        return SourceFile(file.name, file.getvalue())

    def options_of(
        self, spec: type[Spec], names: Iterable[str], given: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        """A field for each of these options. It shows what is `given`, else the spec's default."""
        fields, given = spec.model_fields, given or {}
        return {
            name: self._spec_field(fields[name], given.get(name, fields[name].default))
            for name in names
        }

    def row(self, spec: Spec, *names: str) -> dict[str, Any]:
        """These options side by side, as `spec` has them at first."""
        values: dict[str, Any] = {}
        for name, column in zip(names, st.columns(len(names)), strict=True):
            with column:
                values |= self.options_of(type(spec), [name], dict(spec))
        return values

    def _spec_field(self, field: FieldInfo, value: Any) -> Any:
        """The spec checks a number's range. A widget that did would keep its last value unsaid."""
        label, kind, choices = field.title or "", value_type(field), extras_of(field)["choices"]
        meaning = field.description or ""
        how: dict[str, Any] = {"help": f"{meaning[0].upper()}{meaning[1:]}."}
        if kind is bool:
            return self.field(st.checkbox, label, value, **how)
        if kind is list:
            chosen = self.choices(label, choices, value, placeholder="As usual", **how)
            return chosen or field.default or value
        if choices:
            unset = {None: extras_of(field)["unset"]} if field.default is None else {}
            return self.choice(label, unset | choices, value, **how)
        if kind is float:
            how |= {"step": 0.05 if field.default < 1 else 5.0, "format": "%g"}
        how["placeholder"] = extras_of(field)["unset"]
        if kind is int and field.default is None:
            return self.optional_number(label, value, step=1, **how)
        if kind in (int, float):
            return self.field(st.number_input, label, value, **how)
        return self.field(st.text_input, label, value or "", **how).strip() or field.default


def _titles(titles: Mapping[Any, str] | Sequence[str], typed: Sequence[str]) -> dict[Any, str]:
    known = dict(titles) if isinstance(titles, Mapping) else {name: name for name in titles}
    return known | {name: name for name in typed if name not in known}


def _listing(titles: Mapping[Any, str]) -> dict[str, Any]:
    return {"options": list(titles), "format_func": lambda value: titles.get(value, str(value))}
