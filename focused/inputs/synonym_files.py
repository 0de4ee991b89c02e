from focused.inputs.list_files import read_synonyms

__all__ = ["read_synonyms"]
