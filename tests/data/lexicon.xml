<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.1.dtd">
<LexicalResource>
  <Lexicon id="test" label="Test wordnet" language="en" email="" license="" version="1">
    <LexicalEntry id="test-kettle-n">
      <Lemma writtenForm="kettle" partOfSpeech="n"/>
      <Sense id="test-kettle-1" synset="test-01-n"/>
    </LexicalEntry>
    <LexicalEntry id="test-teakettle-n">
      <Lemma writtenForm="Tea Kettle" partOfSpeech="n"/>
      <Sense id="test-teakettle-1" synset="test-01-n"/>
    </LexicalEntry>
    <LexicalEntry id="test-pot-n">
      <Lemma writtenForm="pot" partOfSpeech="n"/>
      <Sense id="test-pot-1" synset="test-02-n"/>
    </LexicalEntry>
    <Synset id="test-01-n" ili="i1001" partOfSpeech="n" members="test-kettle-n test-teakettle-n">
      <Definition>a pot with a spout, for boiling water</Definition>
      <SynsetRelation relType="hypernym" target="test-02-n"/>
      <SynsetRelation relType="mero_part" target="test-elsewhere-n"/>
    </Synset>
    <Synset id="test-02-n" ili="" partOfSpeech="n" members="test-pot-n">
      <Definition>a deep vessel for cooking</Definition>
      <SynsetRelation relType="hyponym" target="test-01-n"/>
    </Synset>
  </Lexicon>
</LexicalResource>
