"""The SDKs' errors in plain words, sorted into those that may pass, may be avoided, or are final."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import httpx2
from pydantic_ai import exceptions

from ropeteam.models.retries import Outage, seconds_to_wait
from ropeteam.models.service import Refused, Service
from ropeteam.values.errors import ModelError
from ropeteam.values.model import CannotSee, Prompt

_BLIND = re.compile(r"image|\bvision|multi-?modal|mmproj|content\W+must be a string", re.IGNORECASE)
_ANOTHER = "choose another with --model"


async def give_errors_their_status(response: httpx2.Response) -> None:
    """A response hook. Gateways send 200 before the model is asked, and then put an error in the body."""
    if response.status_code != 200 or "json" not in response.headers.get("content-type", ""):
        return
    await response.aread()
    try:
        body = response.json()
    except ValueError:
        return
    if not isinstance(body, dict) or not (error := body.get("error")):
        return
    code = str(error.get("code")) if isinstance(error, dict) else ""
    if re.fullmatch(r"[45]\d\d", code):
        response.status_code = int(code)
    elif re.search(r"rate.?limit|too.many.requests", str(error), re.IGNORECASE):
        response.status_code = 429
    else:
        passing = re.search(r"overloaded|server.error|unavailable|time.?out", str(error), re.IGNORECASE)
        response.status_code = 503 if passing else 400


@contextmanager
def plain_errors(service: Service, prompt: Prompt) -> Iterator[None]:
    model = f"The model {service}"
    try:
        yield
    except exceptions.ModelContextWindowExceededError as error:
        raise Refused(service.too_long(), str(error.body or error), 413) from None
    except exceptions.ModelQuotaExceededError as error:
        spent = ModelError(f"{model} has no quota left. Check the account's billing, or {_ANOTHER}.")
        raise Refused(spent, str(error.body), 402) from None
    except exceptions.ContentFilterError as error:
        cause = service.quoted(error.message) or "content_filter"
        raise ModelError(f"{model} declined to reply ({cause}). Reword the request, or {_ANOTHER}.") from None
    except exceptions.ModelHTTPError as error:
        raise _for_status(service, prompt, error) from None
    except exceptions.ModelAuthenticationError:
        raise service.refusal(401, None) from None
    except (exceptions.ModelTimeoutError, httpx2.TimeoutException, TimeoutError):
        raise Outage(f"{model} didn't answer in time (ROPETEAM_MODEL_TIMEOUT sets the seconds)") from None
    except (exceptions.ModelConnectionError, httpx2.TransportError) as error:
        raise service.unreachable(error) from None
    except (exceptions.UserError, exceptions.ModelRequestRejectedError) as error:
        raise Refused(service.refusal(400, error), str(error), 400) from None
    except (exceptions.UnexpectedModelBehavior, TypeError, AttributeError, LookupError, ValueError):
        # The SDKs don't check what they get, so JSON of another shape fails in all these ways.
        garbled = ModelError(f"{model} gave a reply that can't be read. Check its address, or {_ANOTHER}.")
        # This is also how a server looks that ignores `stream` and answers in one piece.
        raise Refused(garbled, "stream", 200) from None
    except exceptions.ModelAPIError as error:
        status = 429 if isinstance(error, exceptions.ModelRateLimitError) else 503
        raise service.refusal(status, error.body or error, error.retry_after) from None


def _for_status(service: Service, prompt: Prompt, error: exceptions.ModelHTTPError) -> Exception:
    # An error in the middle of a stream comes under the status that opened it.
    status, said = 500 if error.status_code < 300 else error.status_code, str(error.body)
    if isinstance(error, exceptions.ModelAuthenticationError) and status != 403:
        return service.refusal(401, None)
    if status == 400 and re.search(r"context (size|length|window|limit)", said):
        return Refused(service.too_long(), said, 413)
    if prompt.has_images and status in (400, 404, 422, 500, 501) and _BLIND.search(said):
        return CannotSee(service)
    wait = error.retry_after or seconds_to_wait((error.headers or {}).get("retry-after"))
    refusal = service.refusal(status, error.body, wait)
    if "request too large" in said.lower():  # No wait mends that, whatever its status.
        return Refused(service.refusal(413, error.body), said, 413)
    return Refused(refusal, said, status) if status in (400, 402, 403, 404, 422, 500, 501) else refusal
