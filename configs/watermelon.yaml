# The pruning example of Zhou Zhihua's Machine Learning, chapter 4: make watermelon
data: ../sample_data/watermelon_2_train.csv
validation: ../sample_data/watermelon_2_validation.csv
target: 好瓜
algorithm: id3

# Ties go to the first named, and these orders settle them as the book does.
features: [脐部, 色泽, 根蒂, 敲声, 纹理, 触感]
classes: [是, 否]
