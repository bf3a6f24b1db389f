"""A pretrained model's vectors for word pieces, by which the tagger knows unseen words."""

from functools import lru_cache

from sklearn.decomposition import PCA
from tokenizers import Tokenizer

from bootie.errors import BootieError
from bootie.models.bert import Weights
from bootie.models.hub import fetch

FILES = ("tokenizer.json", "model.safetensors")
DIMENSIONS = 192


class LanguageModel:
    def __init__(self, name: str) -> None:
        """Load a model from a folder or from the Hugging Face hub."""
        self.name = name
        try:
            tokenizer, weights = (fetch(name, file) for file in FILES)
            self.tokenizer = Tokenizer.from_file(tokenizer)
            self.tokenizer.padding = None
            pieces = Weights(weights)["embeddings.word_embeddings.weight"]
        # These libraries raise plain `Exception` for a file that they cannot read.
        except Exception as error:
            raise BootieError(
                f'The language model "{name}" cannot be loaded: {str(error).splitlines()[0]}\n'
                "It must be of the BERT family, at huggingface.co or in a folder, with "
                f'{" and ".join(FILES)}. To do without, use "--language-model none".'
            ) from error
        self.piece_vectors = PCA(DIMENSIONS, svd_solver="covariance_eigh").fit_transform(pieces)


@lru_cache(maxsize=1)
def load_language_model(name: str) -> LanguageModel:
    return LanguageModel(name)
