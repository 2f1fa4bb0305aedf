"""Webhooks for the hosted voice platforms: Vapi, Retell and ElevenLabs."""

from fastapi import FastAPI

from gateway.problems import DOCUMENTED
from gateway.webhooks import elevenlabs, retell, vapi


def install(app: FastAPI) -> None:
    app.state.webhook_tenant_ids = {}
    for platform in (vapi, retell, elevenlabs):
        app.include_router(
            platform.router, prefix="/v1/webhooks", tags=["Platforms"], responses=DOCUMENTED
        )
