"""Small dumps in MediaWiki's export format."""

import re
from xml.sax.saxutils import escape, quoteattr


def dump(pages):
    """`pages` maps titles to wikitext."""
    return (
        '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/" version="0.10" xml:lang="en">'
        f"<siteinfo><sitename>Wikipedia</sitename></siteinfo>{''.join(map(_page, pages.items()))}</mediawiki>"
    ).encode()


def _page(page):
    title, text = page
    target = re.match(r"#\w+ \[\[([^#\]]+)", text)
    redirect = f"<redirect title={quoteattr(target[1])} />" if target else ""
    return (
        f"<page><title>{escape(title)}</title><ns>{int(title.startswith('Talk:'))}</ns>{redirect}"
        f"<revision><text>{escape(text)}</text></revision></page>\n"
    )
