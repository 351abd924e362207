"""Reading a corpus: from lines of text to int32 word ids in scratch files, and exact counts of words and n-grams.

`encode.py` is the whole process, and `encoded.py` has its result.
"""
