"""Remove what subtitles for the deaf and hard of hearing add to the speech: sounds, music and the names of speakers."""

import regex

# A speaker's turn starts with the cue, after a dash, or after the end of a sentence.
_AT_TURN_START = r"(?<=(?:^|(?:^|\s)\p{Pd}|\p{Sentence_Terminal}(?:\s|(?<=[。！？]))|>>)\s*)"
_CAPTIONS = [
    r"[\[［【][^][［］【】]*[]］】]:?",  # [door slams]
    r"[♩-♬🎵🎶]",
    # Round brackets also hold asides and whispers, which stand within a sentence or end like one.
    rf"{_AT_TURN_START}[(（][^()（）\p{{Sentence_Terminal}}]*[)）]:?",
    r"\(\p{Lu}[\p{Lu}\s]{5,}\)",  # (LAUGHS), but not (NATO)
    r"^\*[^*]+\*$",  # * Musik *
    rf"{_AT_TURN_START}\p{{Lu}}[\p{{Lu}}\d .'#]+(?:\([^()]*\))?:(?=\s.*\p{{Ll}})",  # JOHN (on TV): Come in.
]
_CAPTION = regex.compile("|".join(_CAPTIONS))
_EMPTY_TURN = regex.compile(r"(?<!\S)\p{Pd}\s*(?=\p{Pd}|$)")  # a dash whose speaker only made a sound


def speech_only(cue: str) -> str:
    """Return the cue's text without its captions. It is empty if nobody speaks."""
    speech, caption_count = _CAPTION.subn("", cue)
    if not caption_count:
        return cue
    while caption_count:  # One caption may hide the start of a turn from the next: [sighs] JOHN: No.
        speech, caption_count = _CAPTION.subn("", speech.strip())
    return " ".join(_EMPTY_TURN.sub("", speech).split())
