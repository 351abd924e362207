"""Boilerplate that makes unlike texts share most of their words."""

FOOTER = (
    "This message and any attachments are confidential and meant only for the addressee. If it reached you in "
    "error, please tell the sender and delete all copies. Any other use, disclosure or distribution is forbidden."
)
BODIES = ["My invoice is wrong.", "Where is my parcel?", "Reset my password.", "Cancel our contract now."]
PATH = "/media/archive/events/spring/city-hall/videos/evening/main-stage/index.html"
