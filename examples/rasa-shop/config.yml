recipe: default.v1
assistant_id: phone-shop
language: vi
pipeline:
  - name: WhitespaceTokenizer
  - name: CountVectorsFeaturizer
    max_ngram: 2
  - name: CountVectorsFeaturizer
    analyzer: char_wb
    min_ngram: 2
    max_ngram: 4
  - name: LogisticRegressionClassifier
  - name: CRFEntityExtractor
  - name: FallbackClassifier
    threshold: 0.4
    ambiguity_threshold: 0
policies:
  - name: RulePolicy
