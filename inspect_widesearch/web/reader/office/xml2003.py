"""Reads Excel 2003's XML workbooks (SpreadsheetML), which many sites export under the name .xls."""

import datetime
import re
from collections.abc import Iterator

from lxml import etree

from inspect_widesearch.web.reader.office.runs import Effect, Run, joined
from inspect_widesearch.web.reader.office.sheets import Sheet, written
from inspect_widesearch.web.reader.source import Source

_NAMESPACE = "urn:schemas-microsoft-com:office:spreadsheet"
_START = re.compile(
    rf"(?:\s|<\?[^>]*>|<!--.*?-->|<!DOCTYPE[^>]*>)*+<(?:\w+:)?Workbook\s[^>]*{_NAMESPACE}", re.S
)
_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")
_EFFECTS = {"sup": Effect.RAISED, "sub": Effect.LOWERED, "s": Effect.STRUCK}
_NAMED_FORMATS = {
    "General Number": "",
    "Standard": "",
    "Scientific": "",
    "Currency": "",
    "Euro Currency": '"€"#,##0.00',
    "Fixed": "0.00",
    "Percent": "0.00%",
    "General Date": "yyyy-mm-dd",
    "Long Date": "yyyy-mm-dd",
    "Medium Date": "yyyy-mm-dd",
    "Short Date": "yyyy-mm-dd",
    "Long Time": "h:mm:ss AM/PM",
    "Medium Time": "h:mm AM/PM",
    "Short Time": "h:mm",
    "Yes/No": '"Yes";"Yes";"No"',
    "True/False": '"True";"True";"False"',
    "On/Off": '"On";"On";"Off"',
}


def matches(source: Source) -> bool:
    return not source.raw and source.is_text and bool(_START.match(source.decoded[1][:4000]))


def read(source: Source) -> str:
    # The text is already decoded, so the encoding that it declares no longer applies.
    xml = _DECLARATION.sub("", source.decoded[1], count=1)
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    return written(_sheets(etree.fromstring(xml, parser)))


def _attribute(element: etree._Element, name: str) -> str:
    """Return an attribute, which exports write with the prefix `ss:` or without it, or "" if it is absent."""
    return str(element.get(f"{{{_NAMESPACE}}}{name}") or element.get(name, ""))


def _count(element: etree._Element, name: str) -> int:
    return int(_attribute(element, name) or 0)


def _placed(parent: etree._Element, tag: str, extent: str) -> Iterator[tuple[range, etree._Element]]:
    """Yield each row, column or cell with its indexes. The attribute `extent` counts all but the first."""
    start = 0
    for element in parent.iterchildren(f"{{*}}{tag}"):
        if index := _count(element, "Index"):
            start = index - 1
        covered = range(start, start + 1 + _count(element, extent))
        yield covered, element
        start = covered.stop


def _sheets(workbook: etree._Element) -> Iterator[Sheet]:
    formats = _formats(workbook)
    for worksheet in workbook.iterfind("{*}Worksheet"):
        visibility = worksheet.findtext("{*}WorksheetOptions/{*}Visible") or ""
        sheet = Sheet(_attribute(worksheet, "Name"), hidden="Hidden" in visibility)
        for table in worksheet.iterfind("{*}Table"):
            _fill(sheet, table, formats)
        yield sheet


def _fill(sheet: Sheet, table: etree._Element, formats: dict[str, str]) -> None:
    column_styles = {
        index: _attribute(column, "StyleID")
        for covered, column in _placed(table, "Column", "Span")
        for index in covered
    }
    table_style = _attribute(table, "StyleID") or "Default"
    for rows, row in _placed(table, "Row", "Span"):
        row_style = _attribute(row, "StyleID")
        for across, cell in _placed(row, "Cell", "MergeAcross"):
            style = _attribute(cell, "StyleID") or row_style or column_styles.get(across.start) or table_style
            for data in cell.iterchildren("{*}Data"):
                number_format = formats.get(style, "")
                sheet.put(rows.start, across.start, _value(data, number_format), number_format)
            down = range(rows.start, rows.start + 1 + _count(cell, "MergeDown"))
            if len(down) * len(across) > 1:
                sheet.merged.append((down, across))


def _formats(workbook: etree._Element) -> dict[str, str]:
    """Return the number format of each style, by its id. A style comes after the parent that it extends."""
    formats: dict[str, str] = {}
    for style in workbook.iterfind("{*}Styles/{*}Style"):
        code = formats.get(_attribute(style, "Parent"), "")
        for own in style.iterfind("{*}NumberFormat"):
            code = _attribute(own, "Format")
        formats[_attribute(style, "ID")] = _NAMED_FORMATS.get(code, code)
    return formats


def _value(data: etree._Element, number_format: str) -> str | float | datetime.datetime:
    kind = _attribute(data, "Type")
    text = joined(_runs(data, Effect.NONE)) if len(data) else data.text or ""
    if kind == "Boolean":
        return "FALSE" if text.strip() == "0" else "TRUE"
    try:
        if kind == "Number":
            return float(text)
        if kind == "DateTime":
            moment = datetime.datetime.fromisoformat(text.strip()).replace(tzinfo=None)
            return _days(moment) if number_format else moment
    except ValueError:  # Exports give these types to blanks and dashes too.
        pass
    return text


def _days(moment: datetime.datetime) -> float | datetime.datetime:
    """Return a moment in early 1900 as Excel's count of days, since it may be a time or a duration."""
    days = (moment - datetime.datetime(1899, 12, 31)) / datetime.timedelta(days=1)
    return days if 0 <= days < 60 else moment


def _runs(element: etree._Element, effect: Effect) -> Iterator[Run]:
    """Yield the runs of rich text, which is written as HTML: `412<Sup>3</Sup>`."""
    yield element.text or "", effect
    for child in element:
        name = str(child.tag).rpartition("}")[2].lower()
        yield from _runs(child, _EFFECTS.get(name, effect))
        yield child.tail or "", effect
