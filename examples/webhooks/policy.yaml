# Keep the platforms that you use, and replace every secret.
platforms:
  vapi:
    secret: replace-with-a-long-random-token
    assistant_id: your-assistant-id  # Or squad_id.
  retell:
    secret: replace-with-your-retell-api-key
  elevenlabs:
    secret: replace-with-the-post-call-webhook-secret
    header_secret: replace-with-another-random-token

# Know a returning caller by number, for 30 days. A number can be forged, so leave this out if
# what a guest tells you is sensitive.
guests:
  by_phone: true
  hours: 720

# Platforms send no consent. Without this, nothing is kept until the agent records a yes.
consent:
  default:
    memory: true

# Platforms send no turns until the end, so this must outlast your longest call.
idle_minutes: 120

identity:
  one_time_code:
    webhook_url: https://backend.example.com/send-code
    secret: replace-with-a-third-random-token
