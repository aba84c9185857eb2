"""What a brat folder says beside its annotations: ``annotation.conf``, and relsvm's own names."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from relsvm.formats.folders import NAMES_FILE, saved_names
from relsvm.formats.source import Source, read_source

_DEFINITION = re.compile(r"\s*([^\s#<\[]\S*)\s+(.*)")
_ROLE = re.compile(r"(?:^|,)\s*([^\s:,<]+):")
# Without a configuration, the first of each of these pairs is the head.
_USUAL_ROLES = {
    tuple(pair.split(":"))
    for pair in """from:to head:tail subject:object subj:obj source:target src:tgt
    governor:dependent parent:child cause:effect agent:patient agent:theme left:right""".split()
}


@dataclass
class Settings:
    """``roles`` has each relation's, head first. Those of ``guessed`` are from a file's line."""

    roles: dict[str, tuple[str, ...]] = field(default_factory=dict)
    guessed: set[str] = field(default_factory=set)
    symmetric: set[str] = field(default_factory=set)
    names: dict[str, str | None] = field(default_factory=dict)
    documents: dict[Path, tuple[str, str]] = field(default_factory=dict)

    def is_reversed(self, label: str, first: str, second: str) -> bool:
        """Whether a line with these roles, in this order, names the tail first."""
        roles = first.lower(), second.lower()
        stems = {role.rstrip("0123456789") for role in roles}
        if len(stems) == 1 and roles[0] != roles[1]:  # such as Arg1 and Arg2
            return roles[0] > roles[1]
        if {*self.roles.get(label, ())} != {*roles}:
            # Roles of unknown names go as they do on the first line that has them.
            self.roles[label] = roles[::-1] if roles[::-1] in _USUAL_ROLES else roles
            if self.roles[label] not in _USUAL_ROLES:
                self.guessed.add(label)
        return self.roles[label][0] != roles[0]

    def spelled(self, name: str) -> str | None:
        return self.names.get(name, name)

    def saved_for(self, stem: str) -> tuple[str, str]:
        """The id and the sentences of a document that relsvm wrote."""
        return self.documents.get(Path(os.path.abspath(stem)), ("", ""))


def settings_for(source: Source) -> Settings:
    """As in brat, the nearest folder above a file that has a configuration decides."""
    folder = Path(os.path.abspath(source.name)).parent
    if folder not in source.shared:
        configured = (
            own for own in (folder, *folder.parents) if (own / "annotation.conf").is_file()
        )
        home = next(configured, None)
        if home not in source.shared:
            source.shared[home] = _read(home) if home else Settings()
        source.shared[folder] = source.shared[home]
    return source.shared[folder]


def _read(folder: Path) -> Settings:
    settings, section = Settings(), ""
    for _, line in read_source(folder / "annotation.conf", "latin-1").filled_lines("#"):
        line = line.encode("latin-1").decode("utf-8-sig", errors="replace")
        if line.lstrip().startswith("["):
            section = line.strip().lower()
        elif section == "[relations]" and (found := _DEFINITION.match(line)):
            roles = tuple(role.lower() for role in _ROLE.findall(found[2]))
            settings.roles.setdefault(found[1], roles)
            if re.search(r"<REL-TYPE>:\s*\S*symmetric", found[2]):
                settings.symmetric.add(found[1])
    settings.names, saved = saved_names(folder / NAMES_FILE)
    settings.documents = {folder / stem: own for stem, own in saved.items()}
    return settings
