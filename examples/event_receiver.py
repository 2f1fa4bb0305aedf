"""Receives callmemory's events, and prints what a CRM would be told. See docs/events.md.

uvicorn --app-dir examples event_receiver:app --port 9000
"""

import os

import httpx
from fastapi import FastAPI, HTTPException, Request
from standardwebhooks import Webhook, WebhookVerificationError

app = FastAPI()
webhook = Webhook(os.environ["EVENTS_SECRET"])
callmemory = httpx.AsyncClient(
    base_url=os.environ.get("CALLMEMORY_URL", "http://127.0.0.1:8080"),
    headers={"Authorization": f"Bearer {os.environ['CALLMEMORY_API_KEY']}"},
)


@app.post("/events", status_code=204)
async def receive(request: Request) -> None:
    try:
        sent = webhook.verify(await request.body(), dict(request.headers))
    except WebhookVerificationError:
        raise HTTPException(401) from None

    # Should this fail, the answer is a 500 and the event comes again.
    answer = await callmemory.get(f"/v1/events/{sent['data']['event_id']}")
    event = answer.raise_for_status().json()

    about = (event["memory"] or {}).get("text") or (event["call"] or {}).get("call_id")
    print(event["type"], event["user_id"], repr(about or event["deletion_id"]), flush=True)
