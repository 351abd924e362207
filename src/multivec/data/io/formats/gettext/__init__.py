"""gettext catalogues: PO files, which translators edit, and MO files, which are compiled from them."""
