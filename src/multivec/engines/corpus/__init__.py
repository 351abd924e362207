"""Read a corpus into int32 word ids in scratch files, and count its words and n-grams exactly.

`encode.py` runs the whole process, and `encoded.py` defines its result.
"""
