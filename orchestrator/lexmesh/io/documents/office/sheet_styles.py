"""What a sheet's tables and conditional formats lay over the cells' own styles."""

from openpyxl.utils import range_boundaries

from lexmesh.io.documents.office.package import Element, Package, attribute, child
from lexmesh_dbs.tables.rows import MAX_COLUMNS, MAX_ROWS

_Area = tuple[range, range]  # Its rows and its columns.
_LIGHT_BODIES = ("TableStyleLight", "TableStyleMedium")  # These are dark only along their edges.
_TRUE = ("1", "true")


class RangeStyles:
    """The styles that a sheet gives to ranges. No condition is worked out, since that would run a formula."""

    def __init__(self, package: Package, part: str, sheet: Element) -> None:
        self._headers: list[_Area] = []
        self._filled: list[_Area] = []
        self.may_change_text = False
        for table in map(package.tree, package.related(part, "table")):
            self._add_table(table)
        if rules := sheet.findall("{*}conditionalFormatting/{*}cfRule"):
            sheets = map(package.tree, package.related(package.main, "styles"))
            formats = {str(at): one for styles in sheets for at, one in enumerate(styles.iterfind("{*}dxfs/{*}dxf"))}
            for rule in rules:
                self._add_rule(rule, formats.get(rule.get("dxfId", "")))

    def is_header(self, row: int, column: int) -> bool:
        return any(row in rows and column in columns for rows, columns in self._headers)

    def may_fill(self, row: int, column: int) -> bool:
        """Tell whether a cell may have another colour behind it than its own."""
        return any(row in rows and column in columns for rows, columns in self._filled)

    def _add_table(self, table: Element) -> None:
        rows, columns = _area(table.get("ref", "A1"))
        self._headers.append(header := (rows[: int(table.get("headerRowCount", 1))], columns))
        style = child(table, "tableStyleInfo")
        if attribute(style, "name").startswith(_LIGHT_BODIES):
            self._filled += [header, (rows[len(rows) - int(table.get("totalsRowCount", 0)) :], columns)]
            edges = {"showFirstColumn": columns[:1], "showLastColumn": columns[-1:]}
            self._filled += [(rows, edge) for name, edge in edges.items() if attribute(style, name) in _TRUE]
        elif attribute(style, "name"):
            self._filled.append((rows, columns))

    def _add_rule(self, rule: Element, style: Element | None) -> None:
        if child(style, "fill") is not None or rule.get("type") in ("colorScale", "dataBar"):
            self._filled += map(_area, attribute(rule.getparent(), "sqref").split())
        strike = child(style, "font", "strike")
        is_struck = strike is not None and strike.get("val", "1") in _TRUE
        self.may_change_text |= is_struck or child(style, "numFmt") is not None


def _area(reference: str) -> _Area:
    left, top, right, bottom = range_boundaries(reference)
    return range(top or 1, (bottom or MAX_ROWS) + 1), range(left or 1, (right or MAX_COLUMNS) + 1)
