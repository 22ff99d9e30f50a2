"""For `--oauth-command`: submits oidc-provider's forms, and prints the redirect that follows."""

import re
import sys
from urllib.error import HTTPError
from urllib.parse import parse_qs, urlencode, urljoin, urlsplit
from urllib.request import HTTPCookieProcessor, HTTPRedirectHandler, build_opener

MOST_STEPS = 12


class NoRedirects(HTTPRedirectHandler):
    def redirect_request(self, *_arguments: object, **_named: object) -> None:
        return None


def approve(address: str) -> str:
    (redirect,) = parse_qs(urlsplit(address).query)["redirect_uri"]
    browser = build_opener(HTTPCookieProcessor(), NoRedirects())
    form = None
    for _ in range(MOST_STEPS):
        try:
            page = browser.open(address, form).read().decode()
        except HTTPError as answer:
            address = urljoin(address, answer.headers["location"])
            form = None
            if address.startswith(redirect):
                return address
            continue
        (prompt,) = re.findall(r'name="prompt" value="(\w+)"', page)
        form = urlencode({"prompt": prompt, "login": "ada", "password": "dummy"}).encode()
    raise RuntimeError("the forms do not end")


if __name__ == "__main__":
    print(approve(sys.argv[-1]))
