"""All compiled training code."""
