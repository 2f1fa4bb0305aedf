# A tenant's policy. Every field is optional; docs/policy.md has them all, with their defaults.
#   callmemory policy apply examples/policy.yaml --tenant acme --data data

identity:
  methods: [login, otp, ivr_pin]

guests:
  enabled: true
  hours: 24
  by_phone: false

# What is kept when a call gives no answer of its own. These rules are an example, not legal advice.
consent:
  default:
    memory: false
    transcript: false
    audio: false
  jurisdictions:
    US:
      memory: true
      transcript: true
    US-CA:
      memory: true
    NO:
      disclosure: "Vi lagrer ingenting fra denne samtalen uten at du sier ja."

# The built-in extractor fills name, address, email and phone. The rest needs a model.
memory:
  fields:
    name: {description: The person's name}
    address: {description: The address where the service is installed}
    email: {description: Their email address}
    phone: {description: The phone number to reach them on}
    plan: {description: The broadband plan that they are on}
  remember:
    - Faults, and what has been tried
    - Times at which an engineer cannot visit
  never:
    - Opinions of our staff

retention_days:
  audio: 14
  transcript: 60
  summary: 365
  memory: 730

# How long a deletion that a caller asked for aloud can still be cancelled.
deletion:
  spoken_grace_days: 7

# Only these tools' results count as evidence for a memory.
authoritative_tools: ["book_*", "cancel_*", "update_address"]

keep_health_details: false
idle_minutes: 15
timezone: America/New_York
phone_region: US
