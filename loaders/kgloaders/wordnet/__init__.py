"""WordNet, as a WNDB folder or as WN-LMF XML. A row is one pointer between synsets or senses."""

from kgloaders.files import InputFile
from kgloaders.output import Output
from kgloaders.wordnet import lmf, wndb

FORMATS = "WordNet (a folder with data.noun and index.noun, or WN-LMF .xml)"


def wants(name: str) -> bool:
    return name in wndb.FILE_NAMES or name.endswith(".xml")


def load(files: list[InputFile], output: Output) -> None:
    databases = [file for file in files if file.name in wndb.FILE_NAMES]
    lexicons = [file for file in files if file not in databases]
    for file in lexicons:
        if "<LexicalResource" not in file.head():
            raise file.foreign(FORMATS)
    for folder in dict.fromkeys(file.location.parent for file in databases):
        wndb.load({f.name: f for f in databases if f.location.parent == folder}, output)
    if lexicons:
        lmf.load(lexicons, output)
