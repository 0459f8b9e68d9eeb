"""What an MLflow user does in place of `gof record`: merge, evaluate, and keep the pairs as an artifact."""

import sys

import mlflow
import pandas as pd


def log_run(pairs):
    with mlflow.start_run():
        mlflow.log_param("alpha", 1)
        result = mlflow.models.evaluate(
            data=pairs[["observed", "predicted"]], targets="observed", predictions="predicted", model_type="regressor"
        )
        pairs.to_parquet("pairs.parquet")
        mlflow.log_artifact("pairs.parquet")
    return result.metrics["root_mean_squared_error"]


if __name__ == "__main__":
    store, samples, predictions = sys.argv[1:]
    mlflow.set_tracking_uri(store)
    mlflow.set_experiment("files")
    log_run(pd.read_csv(samples).merge(pd.read_csv(predictions), on="id"))
