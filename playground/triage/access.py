"""Who may use the desk: staff, by a session or by a bot's token."""

import functools
import secrets
from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.models import AbstractBaseUser, User
from django.contrib.auth.views import LoginView, redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from ninja.security import HttpBearer

from playground.common import limits
from playground.common.errors import PlaygroundError
from playground.sharing.links import hashed
from playground.triage.models import Token
from playground.web import visitors
from playground.web.problems import Problem

View = Callable[..., HttpResponse]


def staff_only(view: View) -> View:
    @functools.wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if not request.user.is_authenticated:
            return _to_sign_in(request)
        if not request.user.is_staff:
            raise PermissionDenied
        return view(request, **arguments)

    return guarded


def _to_sign_in(request: HttpRequest) -> HttpResponse:
    """A form's own address takes only POST, so the way back is to the page that held it."""
    if request.method != "POST":
        return redirect_to_login(request.get_full_path())
    messages.warning(request, "Your sign-in had expired, so that was not saved. Sign in to get back to what you typed.")
    return redirect_to_login(request.headers.get("Referer", ""))  # LoginView follows it only within this site


class StaffForm(AuthenticationForm):
    def confirm_login_allowed(self, user: AbstractBaseUser) -> None:
        if not (isinstance(user, User) and user.is_active and user.is_staff):
            raise self.get_invalid_login_error()


class Login(LoginView):
    form_class = StaffForm
    next_page = "triage:inbox"

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        """Each try is counted first and a good one given back, so that tries made at once cannot pass the limit."""
        name = StaffForm().fields["username"].to_python(request.POST.get("username", "")) or ""
        counters = (visitors.client_of(request), f"account:{hashed(name.lower())}")
        try:
            for counter in counters:
                visitors.spend(limits.LOGINS_PER_HOUR, counter, visitors.HOUR)
        except PlaygroundError as error:
            context = self.get_context_data(form=StaffForm(), refusal=str(error))
            return self.render_to_response(context, status=Problem.of(error).status)
        response = super().post(request, *args, **kwargs)
        for counter in counters if response.status_code == 302 else ():
            visitors.refund(limits.LOGINS_PER_HOUR, counter)
        return response


def issue_token(owner: User, name: str) -> str:
    token = f"cpg_{secrets.token_hex(24)}"
    Token.objects.create(owner=owner, name=name, hash=hashed(token))
    return token


class BotToken(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Token | None:
        valid = Token.objects.filter(hash=hashed(token), owner__is_active=True, owner__is_staff=True)
        if found := valid.select_related("owner").first():
            Token.objects.filter(id=found.id).update(used=timezone.now())
        return found


def author_of(request: HttpRequest) -> str:
    token = getattr(request, "auth", None)
    return f"{token.name} (bot)" if isinstance(token, Token) else request.user.get_username()
