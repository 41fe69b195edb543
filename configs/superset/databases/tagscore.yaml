database_name: tagscore
# A placeholder: put in your own URL before importing.
sqlalchemy_uri: postgresql://tagscore_reader:XXXXXXXXXX@localhost/tagscore
allow_file_upload: false
extra: {}
uuid: 135d7737-30d7-59ee-8e6f-55d14fabecba
version: 1.0.0
