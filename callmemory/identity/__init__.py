"""Who is calling. It is settled outside the conversation, and never by a phone number."""
